// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/timeseries/Anomalies.h"

#include "base/Parallel.h"
#include "compare/timeseries/LossScale.h"

#include <algorithm>

namespace driftscope::trends {
namespace {

/// Unusual batches lift a healthy gradient to a few times its recent largest.
constexpr float spikeFactor = 10;
constexpr std::size_t minStepsBeforeSpike = 8;
/// "Recent" is the current block of steps and the one before.
constexpr std::size_t spikeBlockLength = 32;
/// Warm-up grows a tensor like a low power of the step number, so by a small factor over the latter half of any
/// stretch from the start. Only exponential growth reaches this one.
constexpr float growthFactor = 100;
constexpr std::size_t minStepsBeforeGrowth = 20;

class TrackSearch
{
public:
    TrackSearch(const TimeSeriesTable &series, ValueId value, bool scalesLoss)
        : m_series(series)
        , m_value(value)
        , m_reader(series.tracks[value])
        , m_maySkipSteps(scalesLoss && series.tracks[value].phase >= Phase::ActivationGradient
                         && series.tracks[value].phase <= Phase::Gradient)
    {
    }

    RunAnomalies run(const std::vector<float> &negligible) &&
    {
        for (std::size_t index = 0; index < m_series.steps.size(); ++index) {
            const std::int32_t step = m_series.steps[index];
            if (!m_reader.isBroken(index)) {
                if (const float size = m_reader.size(index); std::isfinite(size))
                    addSize(step, size, negligible[index]);
            } else if (m_maySkipSteps && recoversAfter(index)) {
                m_found.firstSkippedStep = m_found.firstSkippedStep.value_or(step);
            } else {
                m_found.events.push_back({Anomaly::Kind::Broken, m_value, step, HUGE_VALF, m_lastSize});
                break;
            }
        }
        return std::move(m_found);
    }

private:
    /// A loss scaler halves its scale and skips the update until the gradients fit.
    bool recoversAfter(std::size_t index) const
    {
        for (const std::size_t end = std::min(index + episodeLength, m_series.steps.size()); index < end; ++index) {
            if (m_reader.isRecorded(index) && !m_reader.isBroken(index))
                return true;
        }
        return false;
    }

    void addSize(std::int32_t step, float size, float negligible)
    {
        // A frozen or zero-initialised tensor has no history until it starts to move.
        if (m_largestSoFar.empty() && size == 0)
            return;
        const std::size_t count = m_largestSoFar.size();
        const float floor = std::min(negligible, std::exchange(m_lastNegligible, negligible));
        const float recent = std::max(m_blockMax, m_previousBlockMax);
        if (count >= minStepsBeforeSpike && recent > 0 && size > spikeFactor * (recent + floor)) {
            m_found.events.push_back({Anomaly::Kind::Spike, m_value, step, size, recent});
        } else if (count >= minStepsBeforeGrowth && m_found.events.empty()
                   && size > growthFactor * (m_largestSoFar[count / 2] + m_negligibleSoFar[count / 2])) {
            m_found.events.push_back({Anomaly::Kind::Growth, m_value, step, size, m_largestSoFar[count / 2]});
        }
        if (count % spikeBlockLength == 0)
            m_previousBlockMax = std::exchange(m_blockMax, 0);
        m_blockMax = std::max(m_blockMax, size);
        m_largestSoFar.push_back(count == 0 ? size : std::max(size, m_largestSoFar.back()));
        m_negligibleSoFar.push_back(negligible);
        m_lastSize = size;
    }

    const TimeSeriesTable &m_series;
    ValueId m_value;
    TimeSeriesReader m_reader;
    bool m_maySkipSteps;
    RunAnomalies m_found;
    std::vector<float> m_largestSoFar;
    std::vector<float> m_negligibleSoFar;
    float m_blockMax = 0;
    float m_previousBlockMax = 0;
    float m_lastNegligible = 0;
    float m_lastSize = std::numeric_limits<float>::quiet_NaN();
};

} // namespace

RunAnomalies findRunAnomalies(const Dump &catalog, const TimeSeriesTable &series, const TaskContext &task)
{
    const bool scalesLoss = mayScaleLoss(catalog);
    Table<ValueId, RunAnomalies> byTrack(series.tracks.size());
    for (const IdRange<ValueId> metric : computeMetrics(catalog)) {
        const std::vector<float> negligible = computeNegligibleSizes(series, metric);
        parallelFor(metric.count, [&](std::size_t index) {
            task.throwIfCancelled();
            byTrack[metric[index]] = TrackSearch(series, metric[index], scalesLoss).run(negligible);
        });
    }
    RunAnomalies all;
    for (const RunAnomalies &track : byTrack) {
        all.events.insert(all.events.end(), track.events.begin(), track.events.end());
        if (track.firstSkippedStep && (!all.firstSkippedStep || track.firstSkippedStep < all.firstSkippedStep))
            all.firstSkippedStep = track.firstSkippedStep;
    }
    return all;
}

} // namespace driftscope::trends
