// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/dataflow/Overflow.h"
#include "compare/evaluation/RuleSet.h"
#include "compare/metrics/RowDifference.h"
#include "model/Suppression.h"

#include <unordered_map>

#include <set>

namespace driftscope {

/// The line of the model's own code that made the call; empty if @p node is none or has no stack.
SourceLine getSourceLine(const Dump &dump, NodeId node);

/// Collects a rule set's decisions, and derives from them what all rule sets share: node statuses, coverage, verdict.
class EvaluationBuilder
{
public:
    /// Starts each row as Unpaired, NotCompared with the reason, Identical, or Rounding if it differs at all.
    EvaluationBuilder(RuleSetKind rules, const RuleInput &ruleInput, const TaskContext &task);

    RuleSetKind rules() const { return m_evaluation.rules; }
    const DataFlow &flow() const { return m_flow; }
    const SideOverflow &targetOverflow() const { return m_targetOverflow; }
    const RowEvaluation &row(AlignedValueId row) const { return m_evaluation.rows[row]; }
    const RowDifference &difference(AlignedValueId row) const { return m_differences[row]; }
    const Table<AlignedValueId, RowDifference> &getDifferences() const { return m_differences; }
    /// Makes @p row count as not compared for the rule set. Its measured error is still shown.
    void excludeDifference(AlignedValueId row) { m_differences[row] = {}; }
    /// Raises the row's status to at least @p status and adds a note. Equal notes are stored once.
    void flag(AlignedValueId row, Status status, const TranslatableMessage &reason);
    void setStatus(AlignedValueId row, Status status) { m_evaluation.rows[row].status = status; }

    /// A finding at @p pair with its names, step, rank, key and source lines filled in.
    Finding startFinding(FindingKind kind, AlignedNodeId pair, AlignedValueId row = {}) const;
    /// For findings, flow, allowances and diagnostics. finish() raises each node's status to that of its rows.
    Evaluation &evaluation() { return m_evaluation; }
    const Evaluation &evaluation() const { return m_evaluation; }

    /// Findings keep their order.
    Evaluation finish(const Suppressions &suppressions) &&;

private:
    void noteWhyNotCompared(AlignedValueId row);
    void finalizeNodes();

    const RuleInput &m_ruleInput;
    DataFlow m_flow;
    SideOverflow m_targetOverflow;
    Table<AlignedValueId, RowDifference> m_differences;
    Evaluation m_evaluation;
    std::unordered_multimap<std::size_t, NoteId> m_noteIndex;
};

} // namespace driftscope
