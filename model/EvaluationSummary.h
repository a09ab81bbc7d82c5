// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"
#include "model/ComparisonReport.h"

namespace driftscope {

/// The summary of @p comparison without DumpPairSummary::trace, which only attribution across ranks and steps reads.
DumpPairSummary summarizeEvaluation(const DumpPair &dumpPair, const Comparison &comparison);

} // namespace driftscope
