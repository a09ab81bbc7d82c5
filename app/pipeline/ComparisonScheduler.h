// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/ComparisonReport.h"

namespace driftscope {

/// Calls @p body for each dump pair, as many at a time as the cores and the memory allow. With several dump pairs
/// @p task hears how many are done, and the task given to @p body only cancels.
void scheduleComparisons(const std::vector<DumpPair> &dumpPairs, const TaskContext &task,
                         const std::function<void(std::size_t dumpPairIndex, const TaskContext &)> &body);

} // namespace driftscope
