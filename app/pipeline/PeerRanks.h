// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/driver/Recompute.h"
#include "model/ComparisonReport.h"

#include <cstddef>
#include <vector>

namespace driftscope {

/// The dumps of the other ranks in the step of one dump pair, for checking its collectives. They are imported on
/// demand. @p task must outlive the result.
RecomputationPeers findPeerDumps(const std::vector<DumpPair> &dumpPairs, std::size_t dumpPairIndex,
                                 const TaskContext &task);

} // namespace driftscope
