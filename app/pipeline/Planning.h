// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonOptions.h"
#include "base/TaskContext.h"
#include "model/ComparisonReport.h"

namespace driftscope {

/// Decides which dump to compare with which, among the steps and ranks that @p options selects. Pairs that do not
/// follow from the directories' numbers are explained in @p diagnostics, and so is every dump that is left out: the
/// target's as errors. Throws Error if nothing remains.
std::vector<DumpPair> planDumpPairs(const std::vector<DumpSource> &target, const std::vector<DumpSource> &bench,
                                    const ComparisonOptions &options, Diagnostics &diagnostics,
                                    const TaskContext &task = {});

/// For file names. Pairings of different stages can have the same step and rank: the later ones get "_2", "_3"...
std::vector<std::string> makeDistinguishingSuffixes(const std::vector<DumpPair> &dumpPairs);

} // namespace driftscope
