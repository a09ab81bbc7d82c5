// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "tests/support/Comparing.h"

#include <string>
#include <string_view>
#include <vector>

namespace driftscope::test {

/// Axis i of the result is axis `order[i]` of @p input.
Item permuteAxes(const Item &input, const std::vector<std::size_t> &order);
Item reshapeItem(Item input, Dimensions shape);
/// The indices @p indices of @p axis, in that order.
Item selectIndices(const Item &input, std::size_t axis, const std::vector<std::int64_t> &indices);

/// Replaces every match of the regular expression @p pattern in @p file.
void replaceInFile(const std::string &file, const char *pattern, const char *replacement);

/// "input.0 input.1": the rows of the target's @p node that are paired and equal, or paired and different.
QString listEqualRows(const Comparison &comparison, std::string_view node);
QString listDifferentRows(const Comparison &comparison, std::string_view node);
/// Every paired row whose relative error is above @p tolerance, by name.
QString listRowsAbove(const Comparison &comparison, double tolerance);

} // namespace driftscope::test
