// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "importers/ImportedData.h"

#include <set>

namespace driftscope {

/// Reads all steps of one rank.
MonitorOutput importMonitorOutput(const DumpSource &source, const TaskContext &task);

/// Removes every step that is not in @p steps. Throws Error if none remains.
void selectSteps(MonitorOutput &monitor, const std::set<int> &steps);

} // namespace driftscope
