// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/tokens/TokenErrors.h"

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace driftscope {

/// A TokenErrorMap with few enough columns to be painted on the GUI thread. A column stands for its worst token.
struct TokenErrorGrid
{
    TokenErrorMap map;
    std::size_t tokensPerColumn = 1;
    std::size_t columnCount = 0;
    std::vector<std::uint32_t> worstTokens; ///< Layer by layer, an index into map.tokens for each column.
    std::vector<std::size_t> sequenceStarts; ///< Indices into map.tokens.
    std::unordered_map<AlignedNodeId, std::size_t> layerOfPair;
    double minError = 1; ///< The smallest that is not 0.

    std::size_t getWorstToken(std::size_t layer, std::size_t column) const
    {
        return worstTokens[layer * columnCount + column];
    }
    const TokenErrorCell &getCell(std::size_t layer, std::size_t column) const
    {
        return map.getCell(layer, getWorstToken(layer, column));
    }
};

/// Orders errors, with NaN, which stands for a cell that was not compared, below all others.
bool isSmallerError(float left, float right);

TokenErrorGrid makeTokenErrorGrid(TokenErrorMap map, const Alignment &alignment);

} // namespace driftscope
