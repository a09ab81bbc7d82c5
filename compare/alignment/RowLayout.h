// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/alignment/FusedValues.h"
#include "compare/alignment/fused/CanonicalRows.h"

#include <map>

namespace driftscope::pairing {

/// What mapping files say about values.
struct ValueRules
{
    /// By the target's and the bench's operator, as in "Torch.lerp".
    std::map<PerSide<std::string>, std::vector<SlotRule>> slotsOfOperators;
    std::unordered_map<ValueId, ValueId> benchOfTarget;
};

/// Fills the rows of @p alignment, whose pairs are laid out.
void layOutRows(const FusedValues &fused, const CanonicalRows &canonical, const ValueRules &rules, Alignment &alignment,
                const TaskContext &task);

/// "Torch.lerp", as mapping files name an operator.
std::string getQualifiedOperator(const Dump &dump, NodeId node);

} // namespace driftscope::pairing
