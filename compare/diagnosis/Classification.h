// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Detection.h"

#include <vector>

namespace driftscope {

/// The results of the first three stages.
struct DiagnosisState
{
    const DiagnosisInput &input;
    const NormalizedRuns &normalization;
    const Estimation &estimation;
    const Detection &detection;
};

/// What an anomaly is, and the node to blame.
struct Origin
{
    AnomalyId anomaly;
    FindingKind kind = FindingKind::WrongResult;
    AlignedNodeId pair;
};

/// Origins that one change would fix.
struct OriginGroup
{
    std::vector<Origin> origins; ///< In execution order.
    double importance = 0;
    std::size_t inheritedCount = 0;
};

/// Applies the first matching rule of an ordered table.
Origin classifyAnomaly(const DiagnosisState &state, AnomalyId id);

/// Stage 4: classifies the reported anomalies and groups their repeats. The most important group is first.
std::vector<OriginGroup> groupOrigins(const DiagnosisState &state);

} // namespace driftscope
