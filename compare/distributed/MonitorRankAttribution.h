// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/distributed/CausalGraph.h"

namespace driftscope {

/// For monitors: what a rank shows only after another rank has shown it came from there, through the gradients that
/// they share.
void attributeToEarlierRanks(CausalGraph &causalGraph, std::span<const std::size_t> dumpPairs);

} // namespace driftscope
