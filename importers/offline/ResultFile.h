// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "importers/ImportedData.h"

namespace driftscope {

// The CSV file in which msprobe's offline-inference comparison lists its results.

OfflineResult importResultFile(const DumpSource &source, const TaskContext &task);

/// The bench side of @p result, with the target's node and value ids.
Dump makeBenchDump(const OfflineResult &result);

} // namespace driftscope
