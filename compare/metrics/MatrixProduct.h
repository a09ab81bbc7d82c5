// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/TensorSource.h"

namespace driftscope {

/// @p left × @p right as NumPy's matmul gives it, where at least one has exactly two axes. It is computed as it is
/// read, and holds neither operand in memory. Throws Error if the shapes do not fit.
std::unique_ptr<TensorReader> multiplyMatrices(std::unique_ptr<TensorReader> left, std::unique_ptr<TensorReader> right);

} // namespace driftscope
