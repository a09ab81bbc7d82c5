// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/cli/Console.h"
#include "app/pipeline/CommandLine.h"
#include "model/Status.h"

namespace driftscope {

inline constexpr std::string_view configCheckSynopsis
    = "  driftscope-cli config_check -c BENCH TARGET [-o PATH] [--json]\n";

Options getConfigCheckOptions();

/// msprobe's `config_check -c`: compares two configuration archives or two checkpoints, writes msprobe's result file
/// and prints the summary. Throws Error.
Verdict runConfigCheck(const CommandLine &commandLine, Console &console);

} // namespace driftscope
