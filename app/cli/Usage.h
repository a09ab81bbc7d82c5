// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/CommandLine.h"

namespace driftscope {

enum class Command : std::uint8_t { None, Compare, Merge, AccuracyCheck, PrecisionComparison, ConfigCheck };

/// Every option that @p command accepts.
Options getOptions(Command command);
/// What --help prints.
std::string formatUsage(Command command);

} // namespace driftscope
