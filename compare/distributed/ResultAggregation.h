// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"
#include "model/Suppression.h"

namespace driftscope {

/// Draws the conclusion over every step and rank from their summaries alone, which may come from an earlier
/// conclusion. An error among @p diagnostics, such as a dump left out, rules out a match. The summaries' findings
/// carry their own suppressions; @p suppressions is for those that only several ranks show.
/// With @p hasMissingParts, which a sharded job can leave, the verdict is inconclusive.
ComparisonReport aggregateResults(std::vector<DumpPairSummary> summaries, Diagnostics diagnostics,
                                  const Suppressions &suppressions = {}, bool hasMissingParts = false);

} // namespace driftscope
