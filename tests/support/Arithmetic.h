// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/DumpWriter.h"

#include <functional>

namespace driftscope::test {

// Matrices with real values. Each result is rounded to the dtype of the first operand.

/// @p input times the transpose of @p weight.
Item linear(const Item &input, const Item &weight);
Item transposed(const Item &matrix);
Item mapped(const Item &input, const std::function<double(double)> &function);
Item scaled(const Item &input, double factor);
Item added(const Item &first, const Item &second);
/// Number @p part of @p count equal parts along @p axis.
Item getShard(const Item &matrix, int axis, int part, int count);

} // namespace driftscope::test
