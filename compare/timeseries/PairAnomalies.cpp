// SPDX-License-Identifier: GPL-3.0-or-later

// Training amplifies rounding: two healthy runs drift apart step by step, in all tensors together, until single
// tensors differ by a factor of two or more. No fixed tolerance holds. What noise cannot do is to jump, or to push
// most tensors the same way, so a gap is evaluated against the gaps of the steps before it.

#include "compare/timeseries/Anomalies.h"

#include "base/Parallel.h"

#include <algorithm>

namespace driftscope::trends {
namespace {

/// The gap assumed before the first step: one rounding in bfloat16, since a float32 gradient does not tell in which
/// type it was computed.
constexpr float startingGap = 0x1p-8F;
constexpr float minAllowance = 0.02F;
constexpr float jumpFactor = 10;
/// A gap is forgotten at this rate per step.
constexpr float gapMemory = 0.98F;
/// The last steps do not count as "before", or a fault that takes hold over a few steps would excuse itself.
constexpr std::size_t gapLag = 3;
/// A flipped ReLU or expert choice changes a few tokens, so a part of what a whole new batch changes.
constexpr float shareOfBatchNoise = 0.25F;
constexpr float batchNoiseRate = 0.1F;
/// Token ids are the same numbers or not; only their norm is rounded.
constexpr float allowanceOfIds = 1e-4F;
constexpr float decorrelatedGap = 0.1F;

constexpr std::size_t driftWindow = 32;
constexpr std::size_t minTensorsForSharedDrift = 8;
constexpr float sharedDriftLimit = 0.3F;
/// One tensor may drift this many times as far as the upper decile of its metric, within the two limits below.
constexpr float ownDriftSpread = 3;
constexpr float minOwnDriftLimit = 1.1F; ///< A factor of 3.
constexpr float maxOwnDriftLimit = 1.6F; ///< A factor of 5.
/// The fewest steps of an incomplete last window, and of a tensor's absence at the end of one run, that count.
constexpr std::size_t minTrailingSteps = 8;

struct BaselineTrack
{
    TimeSeriesReader reader;
    TimeSeriesReader bench;
    const TimeSeriesTable *series = nullptr;
};

/// One paired tensor while the steps go by.
struct PairedTrack
{
    ValueId value;
    TimeSeriesReader target;
    TimeSeriesReader bench;
    const TimeSeries *targetTrack = nullptr;
    const TimeSeries *benchTrack = nullptr;
    std::optional<BaselineTrack> baseline;
    bool holdsIds = false;
    bool idles = false; ///< Even in the bench it falls back to zero, like an expert without tokens.

    std::array<float, gapLag> gaps = {}; ///< Of the last steps, by step modulo the lag.
    float earlierGap = startingGap; ///< The largest before those, fading.
    float batchNoise = 0; ///< By how much the bench's size changes from step to step.
    float lastBenchSize = std::numeric_limits<float>::quiet_NaN();
    float ratioSum = 0;
    float maxToleranceRatio = -1;
};

float upperDecile(std::vector<float> &numbers)
{
    const auto position = numbers.begin() + (std::ssize(numbers) - 1) * 9 / 10;
    std::ranges::nth_element(numbers, position);
    return *position;
}

/// Before the first step there is no past to learn from, so the bench's next steps stand in for it.
float startingBatchNoise(const TimeSeriesReader &bench, std::size_t length)
{
    float sum = 0;
    float count = 0;
    float before = std::numeric_limits<float>::quiet_NaN();
    for (std::size_t index = 0; index < length && count < 1 / batchNoiseRate; ++index) {
        if (!std::isfinite(bench.size(index)))
            continue;
        if (const float change = std::abs(bench.size(index) - std::exchange(before, bench.size(index)));
            !std::isnan(change)) {
            sum += change;
            ++count;
        }
    }
    return sum / std::max(count, 1.0F);
}

bool fallsBackToZero(const TimeSeriesReader &reader, std::size_t length)
{
    bool wasActive = false;
    for (std::size_t index = 0; index < length; ++index) {
        if (wasActive && reader.size(index) == 0)
            return true;
        wasActive = wasActive || reader.size(index) > 0;
    }
    return false;
}

bool differsAtAll(const PairedTrack &track, SharedStep position)
{
    if (!track.targetTrack->checksums.empty() && !track.benchTrack->checksums.empty())
        return track.targetTrack->checksums[position.target] != track.benchTrack->checksums[position.bench];
    for (std::size_t index = 0; index < quantityCount; ++index) {
        const float target = track.target.read(static_cast<Quantity>(index), position.target);
        const float bench = track.bench.read(static_cast<Quantity>(index), position.bench);
        if (target < bench || target > bench)
            return true;
    }
    return false;
}

class MetricSearch
{
public:
    MetricSearch(const TimeSeriesTable &target, std::vector<PairedTrack> tracks,
                 Table<ValueId, TimeSeriesOutcome> &outcomes, bool isExact)
        : m_target(target)
        , m_tracks(std::move(tracks))
        , m_outcomes(outcomes)
        , m_isExact(isExact)
    {
    }

    void advance(SharedStep index, float negligible)
    {
        const auto isShared = [&](const PairedTrack &track) {
            return track.target.isRecorded(index.target) && track.bench.isRecorded(index.bench);
        };
        if (std::ranges::none_of(m_tracks, isShared))
            return;
        const std::int32_t step = m_target.steps[index.target];
        m_steps[m_count % gapLag] = step;
        m_scratch.clear();
        for (PairedTrack &track : m_tracks) {
            track.earlierGap = std::max({track.earlierGap * gapMemory, std::exchange(track.gaps[m_count % gapLag], 0),
                                         measuredNoise(track, index, negligible)});
            m_scratch.push_back(track.earlierGap);
        }
        // A tensor that happened to stay close is as exposed as the others of its metric.
        const float commonGap = upperDecile(m_scratch);
        if (commonGap > decorrelatedGap && !decorrelatedFrom)
            decorrelatedFrom = step;
        for (PairedTrack &track : m_tracks) {
            if (isShared(track))
                evaluateStep(track, index, negligible, std::max(track.earlierGap, commonGap));
        }
        if (m_count % driftWindow == 0)
            m_windowStart = step;
        if (++m_count % driftWindow == 0)
            detectDrift(driftWindow);
    }

    void finish()
    {
        if (m_count % driftWindow >= minTrailingSteps)
            detectDrift(m_count % driftWindow);
    }

    std::optional<std::int32_t> decorrelatedFrom;

private:
    float measuredNoise(const PairedTrack &track, SharedStep index, float negligible) const
    {
        const auto own = track.baseline ? track.baseline->series->indexOf(m_target.steps[index.target]) : std::nullopt;
        if (!track.baseline || !own)
            return 0;
        return std::fmax(
            computeLogRatio(track.baseline->reader, track.baseline->bench, {*own, index.bench}, negligible).size, 0.0F);
    }

    void evaluateStep(PairedTrack &track, SharedStep index, float negligible, float earlierGap)
    {
        TimeSeriesOutcome &outcome = m_outcomes[track.value];
        const std::int32_t step = m_target.steps[index.target];
        const bool differs = outcome.isIdentical && differsAtAll(track, index);
        outcome.isIdentical = outcome.isIdentical && !differs;
        const LogRatio gap = computeLogRatio(track.target, track.bench, index, negligible);
        if (m_isExact && differs)
            outcome.event = {Anomaly::Kind::Divergence, track.value, step, std::fmax(gap.size, 0.0F), 0};
        if (std::isnan(gap.size)) {
            outcome.comparedSteps += m_isExact ? 1 : 0;
            return;
        }
        ++outcome.comparedSteps;
        if (track.idles && gap.size > 0
            && std::min(track.target.size(index.target), track.bench.size(index.bench)) == 0)
            return; // One token more or less.
        const float size = track.bench.size(index.bench);
        const float flips
            = shareOfBatchNoise * track.batchNoise / (std::min(size, track.target.size(index.target)) + negligible);
        const float tolerance = track.holdsIds && !track.baseline
            ? allowanceOfIds
            : minAllowance + jumpFactor * earlierGap + std::log1p(std::fmax(flips, 0.0F));
        track.gaps[m_count % gapLag] = gap.size;
        track.ratioSum += gap.ratio;
        if (gap.size > track.maxToleranceRatio * tolerance) {
            track.maxToleranceRatio = gap.size / tolerance;
            outcome.closest = {Anomaly::Kind::Divergence, track.value, step, gap.size, tolerance};
        }
        if (gap.size > tolerance && !outcome.event)
            outcome.event = findOnset(track, earlierGap, tolerance);

        if (const float change = std::abs(size - std::exchange(track.lastBenchSize, size)); std::isfinite(change))
            track.batchNoise += batchNoiseRate * (change - track.batchNoise);
    }

    /// Goes back over the last steps for as long as they already stood out.
    Anomaly findOnset(const PairedTrack &track, float earlierGap, float tolerance) const
    {
        const float noticeable = minAllowance / 2 + jumpFactor * earlierGap;
        std::size_t back = 0;
        while (back < std::min(gapLag - 1, m_count) && track.gaps[(m_count - back - 1) % gapLag] > noticeable)
            ++back;
        const std::size_t index = (m_count - back) % gapLag;
        return {Anomaly::Kind::Divergence, track.value, m_steps[index], track.gaps[index],
                back == 0 ? tolerance : noticeable};
    }

    void detectDrift(std::size_t stepCount)
    {
        const auto length = static_cast<float>(stepCount);
        m_scratch.clear();
        for (const PairedTrack &track : m_tracks)
            m_scratch.push_back(track.ratioSum / length);
        const auto middle = m_scratch.begin() + std::ssize(m_scratch) / 2;
        std::ranges::nth_element(m_scratch, middle);
        const float median = *middle;
        const bool hasManyTensors = m_tracks.size() >= minTensorsForSharedDrift;
        const bool isShared = hasManyTensors && std::abs(median) > sharedDriftLimit;
        for (float &ratio : m_scratch)
            ratio = std::abs(ratio);
        const float ownDriftLimit = std::clamp(hasManyTensors ? ownDriftSpread * upperDecile(m_scratch) : 0,
                                               minOwnDriftLimit, maxOwnDriftLimit);
        for (PairedTrack &track : m_tracks) {
            const float ratio = std::exchange(track.ratioSum, 0) / length;
            const float limit = isShared && ratio * median > 0 ? sharedDriftLimit : ownDriftLimit;
            if (std::optional<Anomaly> &event = m_outcomes[track.value].event; !event && std::abs(ratio) > limit)
                event = {Anomaly::Kind::Drift, track.value, m_windowStart, std::abs(ratio), limit};
        }
    }

    const TimeSeriesTable &m_target;
    std::vector<PairedTrack> m_tracks;
    Table<ValueId, TimeSeriesOutcome> &m_outcomes;
    bool m_isExact;
    std::size_t m_count = 0;
    std::array<std::int32_t, gapLag> m_steps = {};
    std::int32_t m_windowStart = 0;
    std::vector<float> m_scratch;
};

/// By the values of the side @p own: their partners.
Table<ValueId, ValueId> findPartners(const Alignment &alignment, ValueId AlignedValue::*own,
                                     ValueId AlignedValue::*other)
{
    Table<ValueId, ValueId> partners(std::max(alignment.target->values.size(), alignment.bench->values.size()));
    for (const AlignedValue &row : alignment.rows) {
        if (row.isPaired())
            partners[row.*own] = row.*other;
    }
    return partners;
}

std::vector<PairedTrack> getPairedTracks(const Alignment &alignment, const TimeSeriesPair &series, BaselineRun baseline,
                                         IdRange<ValueId> metric)
{
    const Table<ValueId, ValueId> partners = findPartners(alignment, &AlignedValue::target, &AlignedValue::bench);
    const TimeSeriesTable *baselineSeries
        = baseline.comparison ? baseline.comparison->timeSeries->target.get() : nullptr;
    const Table<ValueId, ValueId> baselinePartners = baselineSeries
        ? findPartners(*baseline.comparison->alignment, &AlignedValue::bench, &AlignedValue::target)
        : Table<ValueId, ValueId>();
    std::vector<PairedTrack> tracks;
    for (const ValueId value : metric) {
        const ValueId partner = partners[value];
        if (!partner)
            continue;
        const TimeSeries &target = series.target->tracks[value];
        const TimeSeries &bench = series.bench->tracks[partner];
        PairedTrack track{value, TimeSeriesReader(target), TimeSeriesReader(bench), &target, &bench};
        if (baselineSeries && baselinePartners[partner])
            track.baseline = {TimeSeriesReader(baselineSeries->tracks[baselinePartners[partner]]),
                              TimeSeriesReader(baseline.bench->tracks[partner]), baselineSeries};
        track.batchNoise = startingBatchNoise(track.bench, bench.isRecorded.size());
        track.idles = fallsBackToZero(track.bench, bench.isRecorded.size());
        track.holdsIds = value == metric[0] && target.phase == Phase::Activation
            && getTraits(alignment.target->values[value].dtype).family == DTypeFamily::Integer;
        tracks.push_back(track);
    }
    return tracks;
}

/// An expert that got no tokens in one run lacks a record too, so only steps without any pair count.
std::size_t countLackingSteps(const std::vector<PairedTrack> &tracks, const TimeSeriesTable &target,
                              const TimeSeriesTable &bench)
{
    std::size_t lacking = 0;
    for (std::size_t index = 0; index < target.steps.size(); ++index) {
        const std::optional<std::size_t> other = bench.indexOf(target.steps[index]);
        const auto isInTarget = [&](const PairedTrack &track) { return track.target.isRecorded(index); };
        const auto isInBench = [&](const PairedTrack &track) { return other && track.bench.isRecorded(*other); };
        lacking += std::ranges::any_of(tracks, isInTarget) && std::ranges::none_of(tracks, isInBench) ? 1 : 0;
    }
    return lacking;
}

/// Whether one run stops recording a tensor that both had recorded in every step until then, unlike an idle expert.
bool endsEarly(const PairedTrack &track, const std::vector<SharedStep> &sharedSteps)
{
    std::size_t pairedCount = 0;
    std::size_t oneSidedCount = 0;
    for (const SharedStep position : sharedSteps) {
        const int sideCount
            = int{track.target.isRecorded(position.target)} + int{track.bench.isRecorded(position.bench)};
        if (sideCount == 2 && oneSidedCount > 0)
            return false;
        pairedCount += sideCount == 2 ? 1 : 0;
        oneSidedCount += sideCount == 1 ? 1 : 0;
    }
    return oneSidedCount >= minTrailingSteps || oneSidedCount > pairedCount;
}

} // namespace

PairAnomalies findPairAnomalies(const Alignment &alignment, const TimeSeriesPair &series, BaselineRun baseline,
                                bool isExact, const TaskContext &task)
{
    const TimeSeriesTable &target = *series.target;
    const TimeSeriesTable &bench = *series.bench;
    const std::vector<SharedStep> shared = findSharedSteps(target, bench);
    const std::vector<IdRange<ValueId>> metrics = computeMetrics(*alignment.target);
    const auto benchRounding = static_cast<float>(negligibleInLastDigits * bench.resolution);

    PairAnomalies found{Table<ValueId, TimeSeriesOutcome>(target.tracks.size())};
    std::vector<std::optional<std::int32_t>> decorrelated(metrics.size());
    std::vector<std::size_t> lacking(metrics.size() + 1);
    parallelFor(metrics.size(), [&](std::size_t metric) {
        std::vector<PairedTrack> tracks = getPairedTracks(alignment, series, baseline, metrics[metric]);
        lacking[metric] = countLackingSteps(tracks, target, bench);
        for (const PairedTrack &track : tracks)
            found.outcomes[track.value].endsEarly = endsEarly(track, shared);
        const std::vector<float> negligible = computeNegligibleSizes(target, metrics[metric]);
        MetricSearch search(target, std::move(tracks), found.outcomes, isExact);
        for (const SharedStep position : shared) {
            task.throwIfCancelled();
            // A fault that inflates most tensors must not hide the small one where it began.
            const float before = negligible[position.target - std::min<std::size_t>(position.target, 1)];
            const float floor = std::min(negligible[position.target], jumpFactor * before);
            search.advance(position, std::max(floor, benchRounding));
        }
        search.finish();
        decorrelated[metric] = search.decorrelatedFrom;
    });
    for (const std::optional<std::int32_t> step : decorrelated) {
        if (step && (!found.decorrelatedFrom || step < found.decorrelatedFrom))
            found.decorrelatedFrom = step;
    }
    found.lackingSteps = std::ranges::max(lacking);
    return found;
}

} // namespace driftscope::trends
