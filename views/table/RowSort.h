// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "exporters/columns/Columns.h"

#include <span>

#include <Qt>

namespace driftscope {

using RowOrder = std::vector<AlignedValueId>;

/// @p rows by one column. Equal cells keep their order, and cells without a number come last in a column of numbers.
/// For a long table, @p onFirstRows first gets an order whose beginning is already final.
RowOrder sortRows(const Comparison &comparison, RowOrder rows, const Column &column, Qt::SortOrder order,
                  const TaskContext &task = {}, const std::function<void(RowOrder)> &onFirstRows = {});

} // namespace driftscope
