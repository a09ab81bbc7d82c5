// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/AnomalyTable.h"

#include "compare/diagnosis/Corroboration.h"

#include <algorithm>

namespace driftscope {

AnomalyId AnomalyTable::append(const ValueAnomaly &anomaly)
{
    m_successors.emplace_back();
    m_isResolved.push_back(false);
    return m_anomalies.add(anomaly);
}

AnomalyId AnomalyTable::findOrAddTie(AlignedNodeId pair, AlignedValueId row)
{
    AnomalyId &id = m_ties[pair];
    if (!id)
        id = append({.symptom = Symptom::OtherElements, .disposition = Disposition::Tie, .pair = pair, .row = row});
    return id;
}

AnomalyId AnomalyTable::selectCause(AnomalyId first, AnomalyId second) const
{
    if (!first || !second || isReported(first) != isReported(second))
        return !first || isReported(second) ? second : first;
    return m_anomalies[second].reach > m_anomalies[first].reach ? second : first;
}

AnomalyId AnomalyTable::mergeProvisionalCauses(AnomalyId first, AnomalyId second)
{
    if (first && second && first != second)
        m_successors[std::max(first, second)] = std::min(first, second);
    return std::min(first, second); // The id "none" is the largest.
}

void AnomalyTable::resolveProvisional(const DiagnosisInput &input, const NormalizedRuns &normalization,
                                      Agreement outcomes)
{
    for (const AnomalyId id : m_anomalies.ids()) {
        ValueAnomaly &anomaly = m_anomalies[id];
        if (anomaly.disposition != Disposition::Provisional)
            continue;
        const AnomalyId successor = m_successors[id];
        const bool isCancelled = m_isResolved[id] || outcomes == Agreement::Agree
            || (successor && m_anomalies[successor].disposition != Disposition::Provisional)
            || isInsideComparedModule(input.alignment, normalization, anomaly.pair);
        anomaly.disposition = isCancelled ? Disposition::Cancelled : Disposition::Reported;
    }
}

} // namespace driftscope
