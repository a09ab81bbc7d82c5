// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/cli/Commands.h"
#include "app/pipeline/CommandLine.h"

namespace driftscope {

/// The options of acc_check, which is also called multi_acc_check, run_ut and multi_run_ut.
Options getAccuracyCheckOptions();
ExitStatus runAccuracyCheck(const CommandLine &commandLine, Console &console);

/// The options of api_precision_compare.
Options getPrecisionComparisonOptions();
ExitStatus runPrecisionComparison(const CommandLine &commandLine, Console &console);

} // namespace driftscope
