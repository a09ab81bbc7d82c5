// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Detection.h"
#include "model/Outcome.h"

#include <unordered_map>
#include <utility>

namespace driftscope {

/// The anomalies found so far: their precedence, the ties, and the final disposition of provisional ones.
class AnomalyTable
{
public:
    ValueAnomaly &operator[](AnomalyId id) { return m_anomalies[id]; }
    const ValueAnomaly &operator[](AnomalyId id) const { return m_anomalies[id]; }

    AnomalyId append(const ValueAnomaly &anomaly);
    /// A call has at most one tie, at the first @p row that shows it.
    AnomalyId findOrAddTie(AlignedNodeId pair, AlignedValueId row);

    bool isReported(AnomalyId id) const { return id && m_anomalies[id].disposition == Disposition::Reported; }
    /// A Reported anomaly takes precedence over a tie, and a larger reach over a smaller one.
    AnomalyId selectCause(AnomalyId first, AnomalyId second) const;

    /// Returns the earlier of two provisional anomalies. The other shares its disposition.
    AnomalyId mergeProvisionalCauses(AnomalyId first, AnomalyId second);
    /// Records that a later value that depends on the provisional anomaly @p id agrees.
    void markResolved(AnomalyId id) { m_isResolved[id] = true; }
    /// Makes every provisional anomaly Cancelled or Reported.
    void resolveProvisional(const DiagnosisInput &input, const NormalizedRuns &normalization, Agreement outcomes);

    Table<AnomalyId, ValueAnomaly> takeAnomalies() && { return std::move(m_anomalies); }

private:
    Table<AnomalyId, ValueAnomaly> m_anomalies;
    Table<AnomalyId, AnomalyId> m_successors; ///< The earlier provisional anomaly that replaced it in the data flow.
    Table<AnomalyId, bool> m_isResolved;
    std::unordered_map<AlignedNodeId, AnomalyId> m_ties;
};

} // namespace driftscope
