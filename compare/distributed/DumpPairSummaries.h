// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"
#include "model/ComparisonReport.h"

namespace driftscope {

/// Keeps what aggregateResults() needs from a comparison, so that its tables can be released.
DumpPairSummary summarizeComparison(const DumpPair &dumpPair, const Comparison &comparison);

/// For a dump pair that could not be compared at all.
DumpPairSummary summarizeError(const DumpPair &dumpPair, const Error &error);

} // namespace driftscope
