// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"

namespace driftscope {

/// Reads dump.json or debug.json, with the construct.json and stack.json beside it.
Dump importJsonDump(const DumpSource &source, const TaskContext &task);

} // namespace driftscope
