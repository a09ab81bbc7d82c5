// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "importers/tensors/FileBytes.h"
#include "model/Dump.h"

namespace driftscope {

/// Reads the call tree in @p file. The layers that the debugger pruned from it are restored from their tensor files.
/// Throws Error.
Dump importDebugTree(const DumpSource &source, const FileBytes &file, const TaskContext &task);

} // namespace driftscope
