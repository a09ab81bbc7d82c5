// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/dataflow/DataFlow.h"

#include <vector>

namespace driftscope {

/// One side of an alignment.
struct AlignedRun
{
    const Alignment &alignment;
    const Dump &dump;
    const SideFlow &flow;
    ValueId AlignedValue::*valueField;
    const Table<NodeId, AlignedNodeId> &pairOfNode;

    static AlignedRun fromTarget(const Alignment &alignment, const DataFlow &flow);
    static AlignedRun fromBench(const Alignment &alignment, const DataFlow &flow);

    ValueId getValueId(AlignedValueId row) const { return alignment.rows[row].*valueField; }
    const Value &getValue(AlignedValueId row) const { return dump.values[getValueId(row)]; }
    std::int64_t countElements(AlignedValueId row) const { return dump.getShape(getValueId(row)).elementCount; }
    /// The first floating-point tensor that the call of @p row reads.
    AlignedValueId findOperand(AlignedValueId row) const;
    /// The output of the innermost call that produced the elements of @p row; @p row itself if none is recorded.
    AlignedValueId findProducer(AlignedValueId row) const;
};

/// What one run returns, identified by role and without reference to the other run.
struct RunResults
{
    /// The value that each backward pass starts from or, without a backward pass, each result of a loss operator.
    std::vector<AlignedValueId> losses;
    bool hasBackwardLosses = false;
    /// The first tensor that each call of the last root module returns.
    std::vector<AlignedValueId> outputs;
    /// The other floating-point tensors that those calls return; without modules, the operand of each loss.
    std::vector<AlignedValueId> secondaryOutputs;
    /// The last value computed outside any module, before a trailing index selection that both runs perform.
    AlignedValueId lastValue;
};

RunResults findRunResults(const AlignedRun &run);

} // namespace driftscope
