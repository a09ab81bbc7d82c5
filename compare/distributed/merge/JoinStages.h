// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"

namespace driftscope {

/// Strings the dumps of pipeline stages, given in order, into the dump of one model. Layers are renumbered in their
/// paths, chunk numbers dropped, and the modules that wrap every stage become one. Transfers between the stages are
/// left out, and so is the update, which each layout splits in its own way.
Dump joinStages(std::span<const Dump *const> stages, const TaskContext &task = {});

} // namespace driftscope
