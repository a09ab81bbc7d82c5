// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"
#include "model/Recomputation.h"

#include <string>
#include <vector>

namespace driftscope {

// What to run next about a finding of this comparison. Each writer is atomic, and throws Error, also where its
// "why not" function gives a reason.

/// Empty if writeDumpConfig() can serve the finding.
TranslatableMessage findDumpConfigObstacle(const Comparison &comparison, const Finding &finding);
/// Whether a name in one run's region denotes an unrelated call in the other run, so that each needs its own file.
bool needsBenchDumpConfig(const Comparison &comparison, const Finding &finding);
/// The msprobe config.json that dumps tensors for just the region around the finding. It serves both runs, or only
/// @p side if needsBenchDumpConfig().
/// @p inheritedOptions is a JSON object of further options for the task, such as `slice`.
void writeDumpConfig(const Comparison &comparison, const Finding &finding, const std::string &file,
                     const std::string &inheritedOptions = "{}", RunSide side = RunSide::Target);

/// What the operator registry knows about the call that a script replays.
struct ReplayFunction
{
    /// Qualified Python names, such as "torch.linalg.norm". The script calls the first that exists.
    std::vector<std::string> names;
    std::vector<std::string> writtenSlots; ///< The arguments that hold the results if the call returns None.
    std::string dtypeKeyword; ///< For a dtype that was passed by position and not recorded; the result has it.
};

/// Empty if the finding is at a PyTorch API call whose inputs were saved.
TranslatableMessage findReplayScriptObstacle(const Comparison &comparison, const Finding &finding);
/// A standalone PyTorch script that repeats the call on the target's saved inputs, and compares the result with
/// what both runs saved and with a float64 reference.
void writeReplayScript(const Comparison &comparison, const Finding &finding, const ReplayFunction &function,
                       const std::string &file);

} // namespace driftscope
