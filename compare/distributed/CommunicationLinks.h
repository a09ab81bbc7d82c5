// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"

namespace driftscope {

/// The dump pairs that ran together, as indices into the summaries.
using StepDumpPairs = std::vector<std::size_t>;

/// The steps of one training run, in order. Directories of several stages or models hold several runs.
using StepSeries = std::vector<StepDumpPairs>;

std::vector<StepSeries> groupIntoSteps(const std::vector<DumpPairSummary> &summaries);

/// Finds the calls of one step that belong together. Every call is in one link, alone if no peer was dumped.
std::vector<CommunicationLink> linkCalls(const std::vector<DumpPairSummary> &summaries, const StepDumpPairs &step);

/// Whether what @p from sends goes into what @p to receives, for two calls of one link.
bool feeds(const CommunicationCall &from, const CommunicationCall &to);

} // namespace driftscope
