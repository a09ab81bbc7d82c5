// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"
#include "model/ComparisonReport.h"

namespace driftscope {

/// @p comparison as the whole run sees it: what other ranks or earlier steps explain is no longer an origin or a
/// finding. Returns @p comparison itself if the run has nothing to add. Ids stay valid.
ComparisonPtr applyCrossRankAttribution(const ComparisonPtr &comparison, const ComparisonReport &result,
                                        std::size_t dumpPairIndex);

} // namespace driftscope
