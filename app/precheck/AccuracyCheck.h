// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/precheck/PrecheckFiles.h"
#include "app/precheck/PrecheckTables.h"
#include "base/TaskContext.h"

#include <string>

namespace driftscope::precheck {

struct AccuracyCheckOptions
{
    std::string dumpFile; ///< A dump.json, or a directory above exactly one.
    std::string outputDirectory;
    /// A result file to complete, together with the details file beside it. Its calls are not checked again.
    std::string resumedResultFile;
    PrecheckConfig config;
    bool skipsRepeatedCalls = false; ///< Checks only the first of the calls with equal shapes, dtypes and arguments.
    bool savesErrorData = false; ///< Writes the recorded and reference tensors of each result that does not pass.
};

/// msprobe's acc_check: tests each API call of a tensor dump against its float64 reference, and writes both tables.
/// Throws Error or CancelledError.
PrecheckReport checkAccuracy(const AccuracyCheckOptions &options, const TaskContext &task = {});

} // namespace driftscope::precheck
