// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"

namespace driftscope {

/// Tells ATB's statistic.csv from MindSpore's.
inline constexpr std::string_view atbKeyColumn = "Device and PID";

/// Reads one round from its statistic.csv and its .bin files, following references to stored copies. Throws Error.
Dump importAtbDump(const DumpSource &source, const TaskContext &task);

} // namespace driftscope
