// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/timeseries/TimeSeriesAnalysis.h"

#include <algorithm>
#include <charconv>
#include <ranges>
#include <tuple>

namespace driftscope {
namespace {

using trends::Anomaly;

/// A spike or growth is the target's own if it leaves the target this many times larger than the bench.
constexpr float minRatioToBench = 3;

class TimeSeriesAnalyzer
{
public:
    TimeSeriesAnalyzer(const Alignment &alignment, const TimeSeriesPair &series)
        : m_alignment(alignment)
        , m_target(*series.target)
        , m_analysis{series, Table<ValueId, AlignedValueId>(m_target.tracks.size())}
    {
        for (const AlignedValueId row : alignment.rows.ids()) {
            if (alignment.rows[row].target)
                m_analysis.rowOfTargetValue[alignment.rows[row].target] = row;
        }
    }

    TimeSeriesAnalysis analyze(const Comparison *baseline, bool isExact, const TaskContext &task) &&
    {
        trends::RunAnomalies found = trends::findRunAnomalies(*m_alignment.target, m_target, task);
        m_analysis.firstSkippedTargetStep = found.firstSkippedStep;
        m_analysis.anomalies = std::move(found.events);
        if (!m_alignment.isSingleRun()) {
            TimeSeriesPair equalized = m_analysis.series;
            if (!isExact)
                m_analysis.lossScale = trends::equalizeLossScales(m_alignment, equalized);
            m_analysis.paired = trends::findPairAnomalies(m_alignment, equalized,
                                                          {baseline, m_analysis.series.bench.get()}, isExact, task);
            removeSharedSurges(equalized);
            addNonFiniteBenchSteps(task);
            for (const trends::TimeSeriesOutcome &outcome : m_analysis.paired.outcomes) {
                if (outcome.event)
                    m_analysis.anomalies.push_back(*outcome.event);
            }
        }
        std::ranges::sort(m_analysis.anomalies, {}, [&](const Anomaly &event) { return getCausalOrder(event); });
        selectShownSteps();
        return std::move(m_analysis);
    }

private:
    /// A bad batch affects both runs equally, and is no difference between them.
    void removeSharedSurges(const TimeSeriesPair &equalized)
    {
        const TimeSeriesTable &bench = *equalized.bench;
        std::erase_if(m_analysis.anomalies, [&](const Anomaly &event) {
            const ValueId partner = m_alignment.rows[m_analysis.rowOfTargetValue[event.value]].bench;
            const std::optional<std::size_t> index = bench.indexOf(event.step);
            if (event.kind == Anomaly::Kind::Broken || !partner || !index)
                return false;
            const float size = trends::TimeSeriesReader(equalized.target->tracks[event.value])
                                   .size(m_target.indexOf(event.step).value_or(0));
            if (!(minRatioToBench * trends::TimeSeriesReader(bench.tracks[partner]).size(*index) > size))
                return false;
            m_analysis.firstSharedSurgeStep
                = std::min(m_analysis.firstSharedSurgeStep.value_or(event.step), event.step);
            return true;
        });
    }

    void addNonFiniteBenchSteps(const TaskContext &task)
    {
        const trends::RunAnomalies found = trends::findRunAnomalies(*m_alignment.bench, *m_analysis.series.bench, task);
        m_analysis.firstSkippedBenchStep = found.firstSkippedStep;
        for (const Anomaly &event : found.events) {
            const AlignedNodeId pair = m_alignment.pairOfBench[m_alignment.bench->values[event.value].node];
            const ValueId target = m_alignment.rows[m_alignment.pairs[pair].rows[0]].target;
            const std::optional<std::size_t> index = m_target.indexOf(event.step);
            if (event.kind == Anomaly::Kind::Broken && target && index
                && !trends::TimeSeriesReader(m_target.tracks[target]).isBroken(*index)) {
                m_analysis.anomalies.push_back(
                    {Anomaly::Kind::BenchBroken, target, event.step, event.observed, event.expected});
            }
        }
    }

    /// Activations and their gradients are recorded as they flow. Parameters are not: there the worst comes first,
    /// and among NaN gradients the one that the backward pass reached first.
    std::tuple<std::int32_t, Phase, double, std::int64_t, Anomaly::Kind> getCausalOrder(const Anomaly &event) const
    {
        const Phase phase = m_target.tracks[event.value].phase;
        const bool flows = phase == Phase::Activation || phase == Phase::ActivationGradient;
        double lead = 0;
        if (!flows && event.kind <= Anomaly::Kind::BenchBroken)
            lead = HUGE_VAL;
        else if (!flows && event.expected > 0)
            lead = (event.kind == Anomaly::Kind::Spike ? 1e6 : 1) * event.observed / event.expected;
        const std::int64_t index = event.value.index();
        return {event.step, phase, -lead, phase == Phase::Gradient ? -index : index, event.kind};
    }

    std::int32_t findLargestStep(AlignedValueId row) const
    {
        const TimeSeriesTable &series = m_alignment.rows[row].target ? m_target : *m_analysis.series.bench;
        const trends::TimeSeriesReader reader(series.tracks[m_alignment.getPrimaryValueId(row)]);
        std::size_t largest = 0;
        for (std::size_t index = 1; index < series.steps.size(); ++index) {
            if (!reader.isRecorded(largest) || reader.size(index) > reader.size(largest))
                largest = index;
        }
        return series.steps[largest];
    }

    void selectShownSteps()
    {
        for (const AlignedValueId row : m_alignment.rows.ids()) {
            const AlignedValue &sides = m_alignment.rows[row];
            const Anomaly closest = sides.isPaired() ? m_analysis.paired.outcomes[sides.target].closest : Anomaly();
            m_analysis.shownSteps.push_back(closest.value ? closest.step : findLargestStep(row));
        }
        for (const Anomaly &event : m_analysis.anomalies | std::views::reverse)
            m_analysis.shownSteps[m_analysis.rowOfTargetValue[event.value]] = event.step;
    }

    const Alignment &m_alignment;
    const TimeSeriesTable &m_target;
    TimeSeriesAnalysis m_analysis;
};

/// 0.1, and not the 0.100000001490116 that the nearest float is.
double widenAsDecimal(float number)
{
    std::array<char, 32> digits;
    double widened = number;
    std::from_chars(digits.begin(), std::to_chars(digits.begin(), digits.end(), number).ptr, widened);
    return widened;
}

DumpPtr sampleSide(const Alignment &catalogs, const TimeSeriesAnalysis &analysis, const Dump &catalog,
                   const TimeSeriesTable &series, ValueId AlignedValue::*side)
{
    const auto sampled = std::make_shared<Dump>(catalog);
    for (const AlignedValueId row : catalogs.rows.ids()) {
        const ValueId id = catalogs.rows[row].*side;
        if (!id)
            continue;
        const TimeSeries &track = series.tracks[id];
        const std::optional<std::size_t> index = series.indexOf(analysis.shownSteps[row]);
        sampled->values[id].forms = {};
        for (const Statistic which : allStatistics) {
            const std::vector<float> &numbers = track.of(static_cast<Quantity>(which));
            if (index && track.isRecorded[*index] != 0 && !numbers.empty())
                sampled->values[id].setStatistic(which, widenAsDecimal(numbers[*index]));
        }
    }
    return sampled;
}

} // namespace

TimeSeriesAnalysis analyzeTimeSeries(const Alignment &catalogs, const TimeSeriesPair &series,
                                     const Comparison *baseline, bool isExact, const TaskContext &task)
{
    return TimeSeriesAnalyzer(catalogs, series).analyze(baseline, isExact, task);
}

Alignment sampleTimeSeries(const Alignment &catalogs, const TimeSeriesAnalysis &analysis)
{
    Alignment sampled = catalogs;
    sampled.target = sampleSide(catalogs, analysis, *catalogs.target, *analysis.series.target, &AlignedValue::target);
    if (analysis.series.bench)
        sampled.bench = sampleSide(catalogs, analysis, *catalogs.bench, *analysis.series.bench, &AlignedValue::bench);
    return sampled;
}

} // namespace driftscope
