// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/dataflow/Overflow.h"

#include "base/ParallelIds.h"
#include "compare/metrics/RowDifference.h"

#include <cmath>

namespace driftscope {

SideOverflow gradeOverflow(const Alignment &alignment, const Dump &dump, ValueId AlignedValue::*side,
                           const SideFlow &flow)
{
    SideOverflow overflow{Table<AlignedNodeId, OverflowLevel>(alignment.pairs.size()),
                          Table<AlignedValueId, bool>(alignment.rows.size())};
    if (!parallelAnyOf(dump.values, holdsNonFinite) && !parallelAnyOf(dump.nodes, &Node::isFlaggedNan))
        return overflow;
    Table<AlignedValueId, bool> &isBad = overflow.isBad;
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        bool hasBadInput = false;
        bool hasBadOutput = false;
        bool readsMask = false;
        for (const AlignedValueId row : alignment.pairs[pair].rows) {
            const ValueId id = alignment.rows[row].*side;
            if (!id || flow.rows[row].isUnwritten)
                continue;
            const Value &value = dump.values[id];
            const Node &node = dump.nodes[value.node];
            const bool isOutput = isProduced(value.role);
            readsMask |= !isOutput && (value.isTensor() ? holdsMaskFill(value) : isMaskFill(value.statistics[0]));
            hasBadOutput |= node.isFlaggedNan;
            if (node.isFlaggedNan && !overflow.first)
                overflow.first = row;
            if (!holdsNonFinite(value))
                continue;
            // -inf alone is a mask, unless arithmetic made it from ordinary numbers or it stems from a bad value.
            const ProducerEdge link = flow.rows[row].link;
            const bool isComputed = isOutput && !link.isSameValue() && !readsMask && node.kind == NodeKind::Api
                && flow.operators[value.node].type != OperatorClass::DataMovement
                && flow.operators[value.node].type != OperatorClass::Root;
            isBad[row] = !holdsMaskFill(value) || isComputed || (isOutput && hasBadInput)
                || (link.isSameValue() && isBad[link.row]) || node.direction != Direction::Forward;
            (isOutput ? hasBadOutput : hasBadInput) |= isBad[row];
            if (isBad[row] && !overflow.first)
                overflow.first = row;
        }
        if (hasBadOutput)
            overflow.levels[pair] = hasBadInput ? OverflowLevel::High : OverflowLevel::Critical;
        else if (hasBadInput)
            overflow.levels[pair] = OverflowLevel::Medium;
        overflow.affectedNodes += hasBadInput || hasBadOutput ? 1 : 0;
    }
    return overflow;
}

} // namespace driftscope
