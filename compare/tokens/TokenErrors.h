// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Comparison.h"
#include "model/TensorSource.h"
#include "model/TokenAlignment.h"

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

namespace driftscope {

enum class LayerDetail : std::uint8_t {
    Blocks, ///< The repeated blocks, and the innermost modules outside them.
    Modules, ///< Every module. A dump without modules gives its matrix products instead.
};

struct TokenErrorCell
{
    /// The relative L2 error of one token's elements; NaN if they were not compared, infinite for NaN or Inf on one
    /// side.
    float error = std::numeric_limits<float>::quiet_NaN();
    AlignedValueId row;
};

/// The error of each token at the output of each layer. Padded positions are no tokens.
struct TokenErrorMap
{
    std::vector<std::string> layers; ///< In execution order.
    std::vector<AlignedToken> tokens; ///< By sequence, then by position.
    std::vector<TokenErrorCell> cells; ///< Layer by layer.

    const TokenErrorCell &getCell(std::size_t layer, std::size_t token) const
    {
        return cells[layer * tokens.size() + token];
    }
};

/// Empty unless both runs embed tokens and saved their ids. Throws Error or CancelledError.
TokenErrorMap computeTokenErrors(const Alignment &alignment, const TensorSource &tensors, LayerDetail detail,
                                 const TaskContext &task = {});

} // namespace driftscope
