// SPDX-License-Identifier: GPL-3.0-or-later
#include "views/ranks/TensorSamples.h"

#include "model/Names.h"

namespace driftscope {

std::optional<TensorAddress> addressOfTensor(const Alignment &alignment, AlignedNodeId pair, AlignedValueId row)
{
    if (!pair)
        return std::nullopt;
    const auto computeMerit = [&](AlignedValueId candidate) {
        if (!candidate || !alignment.getPrimaryValue(candidate).isTensor())
            return 0;
        return candidate == row ? 3 : 1 + static_cast<int>(isProduced(alignment.getPrimaryValue(candidate).role));
    };
    AlignedValueId best;
    for (const AlignedValueId candidate : alignment.pairs[pair].rows)
        best = computeMerit(candidate) > computeMerit(best) ? candidate : best;
    if (!best)
        return std::nullopt;
    const Dump &dump = alignment.getPrimaryDump(best);
    const bool isOnTarget = static_cast<bool>(alignment.rows[best].target);
    return TensorAddress{
        std::string(dump.getName(isOnTarget ? alignment.pairs[pair].target : alignment.pairs[pair].bench)),
        formatSlotLabel(dump, alignment.getPrimaryValueId(best)), isOnTarget};
}

std::optional<TensorSample> sampleTensor(const Comparison &comparison, std::size_t dumpPairIndex,
                                         const TensorAddress &address)
{
    const Alignment &alignment = *comparison.alignment;
    const Dump &dump = address.isOnTarget ? comparison.target() : comparison.bench();
    const NodeId node = dump.findNode(address.node);
    if (!node)
        return std::nullopt;
    const AlignedNodeId pair = address.isOnTarget ? alignment.pairOfTarget[node] : alignment.pairOfBench[node];
    for (const AlignedValueId id : alignment.pairs[pair].rows) {
        const AlignedValue &row = alignment.rows[id];
        const ValueId value = address.isOnTarget ? row.target : row.bench;
        if (!value || formatSlotLabel(dump, value) != address.slot)
            continue;
        TensorSample sample{dumpPairIndex, comparison.evaluation->rows[id].error,
                            comparison.evaluation->rows[id].status};
        for (const Statistic which : allStatistics) {
            const auto position = static_cast<std::size_t>(which);
            sample.target[position]
                = row.target ? comparison.target().values[row.target].statistic(which) : std::nullopt;
            sample.bench[position] = row.bench ? comparison.bench().values[row.bench].statistic(which) : std::nullopt;
        }
        return sample;
    }
    return std::nullopt;
}

} // namespace driftscope
