// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/operators/OperatorTraits.h"
#include "model/Alignment.h"
#include "model/Evaluation.h"

namespace driftscope {

/// Where a value came from.
struct ProducerEdge
{
    AlignedValueId row; ///< An earlier output, or the first input that held the same value.
    float confidence = 0;

    /// The same elements, as opposed to a slice, a concatenation or a guess.
    bool isSameValue() const { return confidence >= 0.7F; }
};

/// What the fingerprints of one side say about a row.
struct Provenance
{
    ProducerEdge link;
    bool isWeight = false;
    bool isUnwritten = false; ///< A buffer whose contents mean nothing.
};

/// The data flow of one side, recovered from element counts and statistics, since dumps record no edges.
struct SideFlow
{
    NodeTraits operators;
    Table<AlignedValueId, Provenance> rows;
    Table<AlignedNodeId, bool> hasRecordedChildren;
};

class DataFlow
{
public:
    explicit DataFlow(const Alignment &alignment, const TaskContext &task = {});

    const SideFlow &target() const { return *m_target; }
    const SideFlow &bench() const { return *m_bench; }
    const OperatorTraits &getTraits(AlignedNodeId pair) const { return m_traits[pair]; }
    bool isWeight(AlignedValueId row) const { return m_target->rows[row].isWeight || m_bench->rows[row].isWeight; }
    bool isUnwritten(AlignedValueId row) const
    {
        return m_target->rows[row].isUnwritten || m_bench->rows[row].isUnwritten;
    }
    /// A module whose work the dumps record call by call, on at least one side.
    bool isContainer(AlignedNodeId pair) const
    {
        return m_target->hasRecordedChildren[pair] || m_bench->hasRecordedChildren[pair];
    }

    std::vector<FlowEdge> edges() const;

private:
    const Alignment &m_alignment;
    std::optional<SideFlow> m_target;
    std::optional<SideFlow> m_bench;
    Table<AlignedNodeId, OperatorTraits> m_traits;
};

} // namespace driftscope
