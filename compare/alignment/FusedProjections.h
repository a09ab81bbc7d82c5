// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/MatchScorer.h"

namespace driftscope::pairing {

/// Pairs each projection among @p nodes with the several on the other side that read one tensor and whose outputs,
/// side by side, have its shape: qkv with q, k and v. The calls inside fused modules are fused likewise.
void pairFusedProjections(const PerSide<std::vector<NodeId>> &nodes, const MatchScorer &scorer, NodeMatching &matching,
                          const TaskContext &task);

} // namespace driftscope::pairing
