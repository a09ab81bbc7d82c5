// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/outcomes/PaddedBatch.h"

#include "compare/alignment/ForwardPasses.h"
#include "compare/dataflow/PaddedPositions.h"

#include <vector>

namespace driftscope {

AlignedValueId findPaddingMask(const Alignment &alignment, const Table<AlignedValueId, RowDifference> &differences)
{
    const Dump &dump = *alignment.target;
    if (dump.level != "L1") {
        const std::vector<AlignedValueId> masks = findPaddingMasks(alignment, differences);
        return masks.empty() ? AlignedValueId() : masks.front();
    }
    // Without modules no argument is named attention_mask, but the mask has the shape of the token ids, with any
    // axes of size 1 between.
    const auto passes = findRunPasses(alignment);
    if (passes->target.empty() || dump.getShape(passes->target.front().tokens).dimensions.empty())
        return {};
    const Shape &tokenShape = dump.getShape(passes->target.front().tokens);
    for (const AlignedValueId row : alignment.rows.ids()) {
        if (differences[row].differenceKind != DifferenceKind::Identical)
            continue;
        const Value &value = dump.values[alignment.rows[row].target];
        if (!value.isTensor() || isProduced(value.role) || isInexact(value.dtype)
            || value.statistic(Statistic::Min) != 0.0 || value.statistic(Statistic::Max) != 1.0)
            continue;
        const Shape &shape = dump.shapes[value.shape];
        if (shape.elementCount == tokenShape.elementCount && shape.dimensions.size() >= 2
            && shape.dimensions.back() == tokenShape.dimensions.back())
            return row;
    }
    return {};
}

} // namespace driftscope
