// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/inspector/TokenErrorGrid.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace driftscope {

bool isSmallerError(float left, float right)
{
    return std::isnan(left) ? !std::isnan(right) : left < right;
}

TokenErrorGrid makeTokenErrorGrid(TokenErrorMap map, const Alignment &alignment)
{
    constexpr std::size_t maxColumnCount = 1024;
    TokenErrorGrid grid;
    const std::size_t tokenCount = map.tokens.size();
    grid.tokensPerColumn = std::max<std::size_t>((tokenCount + maxColumnCount - 1) / maxColumnCount, 1);
    grid.columnCount = (tokenCount + grid.tokensPerColumn - 1) / grid.tokensPerColumn;
    for (std::size_t layer = 0; layer < map.layers.size(); ++layer) {
        AlignedValueId previousRow;
        for (std::size_t token = 0; token < tokenCount; ++token) {
            const TokenErrorCell &cell = map.getCell(layer, token);
            if (token % grid.tokensPerColumn == 0)
                grid.worstTokens.push_back(static_cast<std::uint32_t>(token));
            else if (isSmallerError(map.getCell(layer, grid.worstTokens.back()).error, cell.error))
                grid.worstTokens.back() = static_cast<std::uint32_t>(token);
            if (cell.error > 0)
                grid.minError = std::min<double>(grid.minError, cell.error);
            if (cell.row && std::exchange(previousRow, cell.row) != cell.row)
                grid.layerOfPair.emplace(alignment.rows[cell.row].pair, layer);
        }
    }
    for (std::size_t token = 0; token < tokenCount; ++token) {
        if (map.tokens[token].position == 0)
            grid.sequenceStarts.push_back(token);
    }
    grid.map = std::move(map);
    return grid;
}

} // namespace driftscope
