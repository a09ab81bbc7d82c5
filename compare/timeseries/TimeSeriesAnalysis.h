// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/timeseries/Anomalies.h"
#include "compare/timeseries/LossScale.h"

namespace driftscope {

/// The anomalies of a monitor's output over all steps: for monitors, the stage between alignment and evaluation.
struct TimeSeriesAnalysis
{
    TimeSeriesPair series;
    Table<ValueId, AlignedValueId> rowOfTargetValue;
    std::vector<trends::Anomaly> anomalies; ///< In causal order. Spikes and growth that both runs share are omitted.
    trends::PairAnomalies paired; ///< Empty for a single run.
    /// The step of a row's first anomaly, or else the step that is closest to one.
    Table<AlignedValueId, std::int32_t> shownSteps;
    std::optional<std::int32_t> firstSkippedTargetStep; ///< Where float16 gradients overflowed and recovered.
    std::optional<std::int32_t> firstSkippedBenchStep;
    std::optional<std::int32_t> firstSharedSurgeStep;
    std::optional<trends::LossScaleDifference> lossScale; ///< `paired` was found with this factor removed.
};

/// @p catalogs pairs the tensors, and its statistics are not read. @p baseline is a second fault-free run against the
/// same bench, or null. With @p isExact, any difference is an anomaly.
TimeSeriesAnalysis analyzeTimeSeries(const Alignment &catalogs, const TimeSeriesPair &series,
                                     const Comparison *baseline, bool isExact, const TaskContext &task);

/// @p catalogs with the statistics of TimeSeriesAnalysis::shownSteps, which tables and reports read like a dump's.
Alignment sampleTimeSeries(const Alignment &catalogs, const TimeSeriesAnalysis &analysis);

} // namespace driftscope
