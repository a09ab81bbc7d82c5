// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"

namespace driftscope {

/// Every dump at or below @p path, sorted by step and then rank. Throws Error if there is none.
std::vector<DumpSource> discoverDumps(const std::string &path, Diagnostics &diagnostics, const TaskContext &task = {});

} // namespace driftscope
