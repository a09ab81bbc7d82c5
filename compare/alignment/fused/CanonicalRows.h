// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/alignment/ValueMatcher.h"
#include "compare/alignment/fused/FusedPairing.h"

#include <unordered_map>
#include <vector>

namespace driftscope::pairing {

struct CanonicalRow
{
    ValuePair values;
    bool isCovered = false; ///< As in AlignedValue.
};

/// The rows of the pairs whose values cannot be compared as they were recorded.
using CanonicalRows = std::unordered_map<AlignedNodeId, std::vector<CanonicalRow>>;

/// Brings each pair of a fused call and its counterpart, and their backward calls, to a canonical form. Replaces each
/// of @p dumps that gains values by a copy, and gives the inner calls of unfused forms PairReason::Decomposed.
CanonicalRows makeCanonicalRows(const FusedFormIndex &forms, PerSide<DumpPtr> &dumps, Alignment &alignment,
                                const TaskContext &task);

} // namespace driftscope::pairing
