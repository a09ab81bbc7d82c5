// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Diagnostic.h"
#include "model/Finding.h"
#include "model/Status.h"

#include <array>
#include <limits>
#include <memory>

namespace driftscope {

struct OutcomeTable;

inline constexpr float unknownError = std::numeric_limits<float>::quiet_NaN();

/// A reason for a row's status. Rows share notes, and a row's notes form a chain.
struct Note
{
    Status level = Status::Identical;
    TranslatableMessage text;
    NoteId previous;
};

struct RowEvaluation
{
    /// Relative L2 error, or its estimate from statistics; infinite where NaN or a plain value differs.
    float error = unknownError;
    NoteId note;
    Status status = Status::NotCompared;
};

struct NodeEvaluation
{
    float error = unknownError; ///< The largest among the node's outputs.
    float tolerance = unknownError; ///< The error that rounding alone would explain here.
    Status status = Status::NotCompared;
    Status worstInside = Status::NotCompared; ///< Including the node itself. Nodes without data do not count.
    OverflowLevel targetOverflow = OverflowLevel::None;
    OverflowLevel benchOverflow = OverflowLevel::None;
};

/// A value that one call produced and a later one consumed, inferred from fingerprints.
struct FlowEdge
{
    AlignedValueId from; ///< An output of the innermost call that produced it.
    AlignedValueId to; ///< An input of a call or of a module.
    float confidence = 0; ///< 0 to 1.
};

/// How much was compared. Nodes count only if they have a record, or in a structure dump.
struct Coverage
{
    std::size_t targetNodes = 0;
    std::size_t benchNodes = 0;
    std::size_t pairedNodes = 0; ///< Target nodes that have a partner.
    std::size_t recomputedNodes = 0; ///< Target nodes, modules included, checked against their float64 reference.
    std::size_t apiCalls = 0; ///< The target's, forward and backward; 0 for a dump without tensors.
    std::size_t recomputedApiCalls = 0;
    std::vector<SkippedOperator> skippedOperators; ///< Sorted by name and reason.
    std::size_t tensors = 0; ///< On the target.
    std::size_t comparedTensors = 0; ///< By any evidence.
    std::size_t measuredTensors = 0; ///< Element by element.
    std::array<std::size_t, statusCount> nodesByStatus = {};

    Coverage &operator+=(const Coverage &other);
    bool operator==(const Coverage &) const = default;
};

enum class Agreement : std::uint8_t { Unknown, Agree, Differ };

/// What a rule set made of one pair of dumps.
struct Evaluation
{
    RuleSetKind rules = RuleSetKind::Rounding;
    Verdict verdict = Verdict::Inconclusive;
    TranslatableMessage headline; ///< The sentence that follows the verdict.
    /// The node that the headline of a comparison without findings names: a tie, or else the first difference.
    AlignedNodeId headlinePair;
    TranslatableMessage inconclusiveReason; ///< Why the absence of findings would prove nothing; empty if it would.
    Coverage coverage;
    Agreement inputs = Agreement::Unknown;
    Agreement weights = Agreement::Unknown;
    std::shared_ptr<const OutcomeTable> outcomes; ///< May be null; read it with getOutcomes() of model/Outcome.h.
    TranslatableMessage sensitivity; ///< How small a fault the comparison could have missed.
    float detectionLimit = unknownError; ///< The relative error that `sensitivity` names.

    Table<AlignedValueId, RowEvaluation> rows;
    Table<AlignedNodeId, NodeEvaluation> pairs;
    /// For monitors: the step at which a row was first flagged, or else the one that stands out most.
    Table<AlignedValueId, std::int32_t> shownSteps;
    Table<NoteId, Note> notes;
    std::vector<Finding> findings; ///< Most important first.
    std::vector<FlowEdge> flow; ///< Ordered by `to`.
    Diagnostics diagnostics;

    /// Oldest first.
    std::vector<const Note *> getNotes(AlignedValueId row) const;
};

} // namespace driftscope
