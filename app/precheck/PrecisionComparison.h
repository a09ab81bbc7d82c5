// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/precheck/PrecheckTables.h"
#include "base/TaskContext.h"

#include <string>

namespace driftscope::precheck {

/// msprobe's api_precision_compare: tests the errors in the details file @p npuFile against those in @p gpuFile, and
/// writes both tables to @p outputDirectory. Throws Error or CancelledError.
PrecheckReport comparePrecision(const std::string &npuFile, const std::string &gpuFile,
                                const std::string &outputDirectory, const TaskContext &task = {});

} // namespace driftscope::precheck
