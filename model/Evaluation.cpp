// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Evaluation.h"

#include <algorithm>
#include <tuple>

namespace driftscope {

Coverage &Coverage::operator+=(const Coverage &other)
{
    targetNodes += other.targetNodes;
    benchNodes += other.benchNodes;
    pairedNodes += other.pairedNodes;
    recomputedNodes += other.recomputedNodes;
    apiCalls += other.apiCalls;
    recomputedApiCalls += other.recomputedApiCalls;
    for (const SkippedOperator &skipped : other.skippedOperators) {
        const auto getKey = [](const SkippedOperator &entry) { return std::tie(entry.name, entry.reason); };
        const auto position = std::ranges::lower_bound(skippedOperators, getKey(skipped), {}, getKey);
        if (position != skippedOperators.end() && getKey(*position) == getKey(skipped))
            position->callCount += skipped.callCount;
        else
            skippedOperators.insert(position, skipped);
    }
    tensors += other.tensors;
    comparedTensors += other.comparedTensors;
    measuredTensors += other.measuredTensors;
    for (std::size_t status = 0; status < statusCount; ++status)
        nodesByStatus[status] += other.nodesByStatus[status];
    return *this;
}

std::vector<const Note *> Evaluation::getNotes(AlignedValueId row) const
{
    std::vector<const Note *> chain;
    for (NoteId note = rows[row].note; note; note = notes[note].previous)
        chain.insert(chain.begin(), &notes[note]);
    return chain;
}

} // namespace driftscope
