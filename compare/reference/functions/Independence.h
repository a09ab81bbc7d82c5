// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>

namespace driftscope::reference {

/// Which parts of a call can be evaluated separately.
enum class Independence : std::uint8_t {
    None,
    Elements, ///< All tensors broadcast, and each output element depends only on the elements at its own index.
    BeforeDim, ///< The axes of `input` before the first that `dim` names.
    Rows, ///< All axes of `input` but the last, or all before `normalized_shape`.
    Batch, ///< The first axis of `input`.
    Matrices, ///< The axes before the last two, which broadcast.
};

} // namespace driftscope::reference
