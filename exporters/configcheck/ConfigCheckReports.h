// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Comparison.h"

#include <string>

namespace driftscope {

// The files of msprobe's `config_check -c`. Each is written atomically, and throws Error or CancelledError.

/// For two configurations: a summary sheet, and a sheet of the differing settings of each section.
void writeConfigurationWorkbook(const Comparison &comparison, const std::string &file, const TaskContext &task = {});
/// For two checkpoints: JSON with `l2`, `cos`, `numel` and `shape` for each paired tensor, by the bench's name.
void writeCheckpointSimilarity(const Comparison &comparison, const std::string &file);

} // namespace driftscope
