// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/alignment/MatchScorer.h"
#include "compare/alignment/NodeMatching.h"
#include "compare/alignment/fused/FusedForms.h"

#include <optional>
#include <vector>

namespace driftscope::pairing {

/// The fused calls of two runs, and the unfused forms that can be their counterparts.
class FusedFormIndex
{
public:
    FusedFormIndex(const Dump &target, const Dump &bench);

    /// Pairs each fused call with the form that stands at its position in the other run, and keeps the other calls
    /// of that form unpaired.
    void pairForms(const MatchScorer &scorer, const OperatorAliases &aliases, NodeMatching &matching,
                   const TaskContext &task) const;

    /// The forms that @p nodes stand for, if they are of one family and at least one is fused.
    std::optional<PerSide<FusedForm>> findCounterparts(const NodePair &nodes) const;

private:
    const FusedForm *findForm(Side side, NodeId lastCall) const;

    PerSide<NodeOperators> m_operators;
    std::set<FusedFamily> m_unequalFamilies;
    PerSide<std::vector<FusedForm>> m_forms;
};

} // namespace driftscope::pairing
