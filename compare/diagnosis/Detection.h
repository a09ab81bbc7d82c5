// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Estimation.h"

#include <cstdint>
#include <span>

namespace driftscope {

using AnomalyId = Id<struct AnomalyTag>;

enum class Symptom : std::uint8_t {
    ExcessError,
    AccumulatedError, ///< Beyond the fault-free range, although no single call exceeds its threshold.
    NonFinite,
    OtherShape,
    OtherElements, ///< Of a discrete tensor.
    OtherDType,
    LocalFault,
};

enum class Disposition : std::uint8_t {
    Reported,
    /// In values that need not correspond. It is Reported once a later value that must correspond is anomalous.
    Provisional,
    Cancelled, ///< Provisional, and the later values agree.
    Harmless,
    Undecided, ///< The dumps lack the evidence that would tell it from a harmless difference.
    Tie, ///< A discontinuous operator took another branch on operands that agree within rounding.
};

/// A difference that the values before it do not explain.
struct ValueAnomaly
{
    Symptom symptom = Symptom::ExcessError;
    Disposition disposition = Disposition::Reported;
    AlignedNodeId pair;
    AlignedValueId row; ///< The first value that shows it.
    AlignedValueId result; ///< The value that shows its effect, if that is not `row`.
    AlignedValueId argument; ///< A differing argument of `pair`.
    AnomalyId upstream; ///< An earlier anomaly whose error had reached this call.
    double error = 0; ///< The relative error that it adds, at most 1.
    double reach = 0; ///< The largest error among the values that inherit from it.
    double upstreamReach = 0; ///< The reach of `upstream` at that time.
    std::size_t localFaultIndex = 0;
};

struct ValueAttribution
{
    AnomalyId anomaly; ///< The anomaly that this row shows.
    AnomalyId cause; ///< The Reported anomaly or the Tie that its error stems from.
    AnomalyId provisionalCause;
    bool exceedsNoise = false; ///< Its error is above that of the calls before the first anomaly.
};

struct Detection
{
    Table<AnomalyId, ValueAnomaly> anomalies; ///< In execution order. None is Provisional.
    Table<AlignedValueId, ValueAttribution> values;
};

/// Stage 3: finds the rows that exceed their estimates or differ in kind, and attributes later errors to them.
/// @p localFaults are the findings of recomputation.
Detection detectAnomalies(const DiagnosisInput &input, const NormalizedRuns &normalization,
                          const Estimation &estimation, std::span<const Finding> localFaults);

} // namespace driftscope
