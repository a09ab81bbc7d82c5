// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/CommandLine.h"
#include "app/pipeline/ComparisonOptions.h"
#include "importers/mapping/MappingFiles.h"

namespace driftscope {

/// The options that both programs share: mappings, rules, noise, steps and ranks.
Options getComparisonFlags();

MappingFiles parseMappingFiles(const CommandLine &commandLine);

/// The request that those options describe, with their files read. The caller sets target and bench.
/// Throws Error.
ComparisonOptions parseComparisonOptions(const CommandLine &commandLine);

} // namespace driftscope
