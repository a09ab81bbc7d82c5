// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/StructureChange.h"

namespace driftscope {

StructureChange computeStructureChange(const Alignment &alignment, AlignedNodeId pair)
{
    const AlignedNode &nodes = alignment.pairs[pair];
    if (alignment.isSingleRun())
        return StructureChange::None;
    if (!nodes.isPaired())
        return nodes.target ? StructureChange::Added : StructureChange::Removed;
    for (const AlignedValueId id : nodes.rows) {
        const AlignedValue &row = alignment.rows[id];
        const bool inTarget = row.target && alignment.target->values[row.target].isTensor();
        const bool inBench = row.bench && alignment.bench->values[row.bench].isTensor();
        if (row.isCovered || row.isReshaped || (!inTarget && !inBench))
            continue;
        if (inTarget != inBench
            || alignment.target->getShape(row.target).dimensions != alignment.bench->getShape(row.bench).dimensions)
            return StructureChange::Shape;
    }
    return StructureChange::None;
}

} // namespace driftscope
