// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"
#include "model/LocalError.h"

#include <vector>

namespace driftscope {

struct Alignment;

enum class RunSide : std::uint8_t { Target, Bench };

/// The result of recomputing one tensor that a call produced.
struct RecomputedValue
{
    ValueId value; ///< An output, a parameter's gradient, or an argument that the call writes.
    LocalError localError;
    /// For a fault with a pattern. Follows "and" in a sentence, with no full stop: "its last 64 elements are zero".
    TranslatableMessage patternClause;
};

struct RecomputedNode
{
    RecomputationState state = RecomputationState::NotApplicable;
    /// For a call that was not recomputed: the argument or file at fault, if known. For one that was: why the check of
    /// its record does not cover its kernel.
    TranslatableMessage reason;
    /// Sorted by id; empty unless Recomputed. An auxiliary output without a reference has no entry, and is not checked.
    std::vector<RecomputedValue> values;
    bool isUnreadable = false; ///< A tensor file that the dump names is missing or corrupt.

    /// The value with the largest boundRatio. Null unless the call was recomputed.
    const RecomputedValue *findWorstValue() const;
    const RecomputedValue *findValue(ValueId value) const;
    bool isFaulty() const;
    /// `state`, except that a call counts as recomputed only if the check covered its kernel.
    RecomputationState getKernelState() const;
    /// Recomputed, and within every bound.
    bool isVerified() const { return state == RecomputationState::Recomputed && !isFaulty(); }
};

/// Every call of one dump, checked on that dump's own tensors.
struct DumpRecomputation
{
    Table<NodeId, RecomputedNode> nodes; ///< Empty for a dump without tensors.

    /// NotApplicable for the id "none" and for a dump without tensors.
    const RecomputedNode &getNode(NodeId node) const;
};

/// The result of the recomputation stage for one pair of dumps.
struct Recomputation
{
    DumpRecomputation target;
    DumpRecomputation bench;
    /// ‖f(x_target) − f(x_bench)‖ / ‖f‖, the part of a row's difference that its inputs cause: 0 for identical inputs,
    /// otherwise the measured difference minus both local errors, in quadrature. Empty for a single run.
    Table<AlignedValueId, float> inheritedErrors;

    /// The result for one side of @p row, which may show a recorded value in another layout. Null if it has none.
    const RecomputedValue *findValue(const Alignment &alignment, AlignedValueId row, RunSide side) const;
    /// NaN unless @p row was measured, and recomputed on both sides.
    float getInheritedError(AlignedValueId row) const;
};

} // namespace driftscope
