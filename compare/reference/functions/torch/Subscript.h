// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/functions/Argument.h"

namespace driftscope::reference {

/// `input[subscript]` by NumPy's rules: integers, slices, None, an ellipsis, and integer or boolean tensors and lists.
Tensor applySubscript(const Tensor &input, const Argument &subscript);

/// Python's slicing of one axis. Bounds may be negative or out of range.
Tensor sliceRange(const Tensor &input, std::int64_t axis, std::int64_t start, std::int64_t stop, std::int64_t step);

/// Adds @p size to the negative elements of @p indices.
Tensor wrapIndices(const Tensor &indices, std::int64_t size);

} // namespace driftscope::reference
