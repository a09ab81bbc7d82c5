// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/ValueMatcher.h"

#include <unordered_map>

namespace driftscope::pairing {

/// What the values of fused calls are compared with.
struct FusedValues
{
    /// For each value of a whole call, its counterpart among the parts: a derived value, or a shared input.
    PerSide<std::unordered_map<ValueId, ValueId>> counterparts;
    /// The values of parts that such a counterpart stands for, sorted.
    PerSide<std::vector<ValueId>> covered;
};

/// Replaces each of @p dumps that holds parts by a copy with their concatenations and sums appended.
FusedValues deriveFusedValues(std::span<const Fusion> fusions, PerSide<DumpPtr> &dumps);

} // namespace driftscope::pairing
