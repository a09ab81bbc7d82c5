// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/CommandLine.h"
#include "app/pipeline/ComparisonOptions.h"

namespace driftscope {

/// The request of a `compare` command, whose dumps are named by flags, by position or in msprobe's compare.json.
/// Throws Error.
ComparisonOptions parseCompareArguments(const CommandLine &commandLine);

} // namespace driftscope
