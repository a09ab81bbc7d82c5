// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/filter/Filter.h"
#include "views/tree/TreeCells.h"

#include <span>
#include <vector>

namespace driftscope {

struct Generation;
struct GenerationStep;
struct Vocabulary;

/// The line of the tree that holds the calls of a prefill or of a decode step. It points into its comparison.
struct StepGroup
{
    const Generation *generation = nullptr;
    const GenerationStep *step = nullptr;
    std::span<const AlignedNodeId> members; ///< Consecutive children of Generation::parent.
    Status worstInside = Status::Identical;
    bool isShown = false; ///< The filter shows a member.
    bool isExpanded = false;
};

/// In the order of the tree; empty unless a run generates tokens. Groups start expanded while a filter is active.
std::vector<StepGroup> findStepGroups(const Filtered &filtered);

/// What the line of @p group shows in @p column. @p vocabulary may be null.
QVariant getStepGroupData(const StepGroup &group, RuleSetKind rules, const Vocabulary *vocabulary,
                          TreeCells::Column column, int role);

} // namespace driftscope
