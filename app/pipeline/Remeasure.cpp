// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/Remeasure.h"

#include "compare/metrics/Measure.h"

namespace driftscope {
namespace {

/// A derived value gets a new id each time that it is derived.
bool isSameValue(const Dump &dump, ValueId first, ValueId second)
{
    const DerivationId one = dump.values[first].derivation;
    const DerivationId other = dump.values[second].derivation;
    return first == second || (one && other && dump.derivations[one] == dump.derivations[other]);
}

/// A value that the aligner derived is found through its first part, which keeps its id.
ValueId getAnchor(const Dump &dump, ValueId value)
{
    const DerivationId derivation = dump.values[value].derivation;
    return derivation ? dump.derivations[derivation].parts.front() : value;
}

} // namespace

Measurements remeasure(const Alignment &alignment, const Comparison &earlier, const TensorSource &tensors,
                       const TaskContext &task)
{
    const Dump &target = *alignment.target;
    const Table<AlignedValueId, AlignedValue> &earlierRows = earlier.alignment->rows;
    Table<ValueId, AlignedValueId> measuredRowOfValue(target.values.size());
    for (const AlignedValueId row : earlierRows.ids()) {
        if (earlier.measurements->measured(row))
            measuredRowOfValue[getAnchor(target, earlierRows[row].target)] = row;
    }

    Alignment remaining = alignment;
    std::vector<std::pair<AlignedValueId, AlignedValueId>> kept;
    for (const AlignedValueId id : alignment.rows.ids()) {
        const AlignedValue &row = alignment.rows[id];
        const AlignedValueId before
            = row.isPaired() ? measuredRowOfValue[getAnchor(target, row.target)] : AlignedValueId();
        if (before && isSameValue(target, earlierRows[before].target, row.target)
            && isSameValue(*alignment.bench, earlierRows[before].bench, row.bench)) {
            kept.emplace_back(id, before);
            remaining.rows[id].bench = {}; // measure() passes over unpaired rows.
        }
    }

    Measurements measurements = measure(remaining, tensors, task, earlier.measurements->postProcessing);
    if (!kept.empty())
        measurements.rows.resize(alignment.rows.size());
    for (const auto &[row, before] : kept)
        measurements.rows[row] = earlier.measurements->rows[before];
    return measurements;
}

} // namespace driftscope
