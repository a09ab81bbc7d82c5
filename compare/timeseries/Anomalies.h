// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/timeseries/TimeSeriesReader.h"
#include "model/Comparison.h"

namespace driftscope::trends {

/// Something that happened to one of the target's tensors in one step.
struct Anomaly
{
    /// Of two events of one tensor in one step, the earlier kind says more.
    enum class Kind : std::uint8_t { Broken, BenchBroken, Spike, Divergence, Growth, Drift };

    Kind kind = Kind::Divergence;
    ValueId value;
    std::int32_t step = 0;
    float observed = 0; ///< A gap; for a spike or growth, the tensor's size.
    float expected = 0; ///< The gap that noise explains, or the size before.
};

/// Events at most this many recorded steps apart have one cause.
inline constexpr int episodeLength = 20;

/// What a run shows by itself.
struct RunAnomalies
{
    std::vector<Anomaly> events;
    std::optional<std::int32_t> firstSkippedStep; ///< Where float16 gradients overflowed and recovered.
};

/// The first NaN or Inf of each tensor, and its spikes and runaway growth before that.
RunAnomalies findRunAnomalies(const Dump &catalog, const TimeSeriesTable &series, const TaskContext &task);

/// How a paired tensor compared over all steps.
struct TimeSeriesOutcome
{
    std::optional<Anomaly> event; ///< The first.
    Anomaly closest; ///< The step that came nearest to an event.
    std::size_t comparedSteps = 0;
    bool isIdentical = true;
    bool endsEarly = false; ///< One run stops recording it while the other continues.
};

struct PairAnomalies
{
    Table<ValueId, TimeSeriesOutcome> outcomes; ///< By the target's values.
    std::size_t lackingSteps = 0; ///< In which only the target recorded some metric.
    /// From here on, amplified rounding has carried the runs so far apart that only gross faults show.
    std::optional<std::int32_t> decorrelatedFrom;
};

struct BaselineRun
{
    const Comparison *comparison = nullptr; ///< Of a second fault-free run against the same bench, or null.
    const TimeSeriesTable *bench = nullptr; ///< As recorded, with its own loss scale.
};

/// Where each tensor first differs from the bench's by more than noise explains, or with @p isExact at all.
PairAnomalies findPairAnomalies(const Alignment &alignment, const TimeSeriesPair &series, BaselineRun baseline,
                                bool isExact, const TaskContext &task);

} // namespace driftscope::trends
