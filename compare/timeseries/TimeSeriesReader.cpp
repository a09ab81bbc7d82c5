// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/timeseries/TimeSeriesReader.h"

#include "base/Parallel.h"
#include "compare/metrics/RowDifference.h"

#include <algorithm>

namespace driftscope::trends {
namespace {

constexpr float negligibleShareOfMedian = 0.02F;
/// One element decides an extreme, so it strays about this many times further than a norm.
constexpr float unsteadinessOfExtremes = 4;

} // namespace

TimeSeriesReader::TimeSeriesReader(const TimeSeries &track)
    : m_track(&track)
{
    const std::size_t first = std::ranges::find(track.isRecorded, 1) - track.isRecorded.begin();
    if (first == track.isRecorded.size())
        return;
    // An activation that starts with fill among ordinary numbers is an attention mask.
    const float highest = read(Quantity::Max, first);
    const bool hasExtremes = !std::isnan(peak(first));
    m_isMask = track.phase == Phase::Activation
        && (hasExtremes ? isMaskFill(read(Quantity::Min, first)) && !isMaskFill(-highest)
                        : std::isinf(read(Quantity::Norm, first)));
    // msprobe 1.1 cannot take the norm of integers.
    m_hasNorm
        = !m_isMask && !track.of(Quantity::Norm).empty() && !(hasExtremes && std::isnan(read(Quantity::Norm, first)));
}

bool TimeSeriesReader::isBroken(std::size_t index) const
{
    if (!isRecorded(index))
        return false;
    if (read(Quantity::Nans, index) > 0)
        return true;
    const float norm = read(Quantity::Norm, index);
    if (std::isfinite(norm)) // An empty tensor has a norm, but no other statistic.
        return false;
    if (!m_track->of(Quantity::Max).empty() || !m_track->of(Quantity::Min).empty()) {
        const bool isAllFill = m_isMask && read(Quantity::Max, index) < 0;
        return !std::isfinite(peak(index)) && !isAllFill;
    }
    const Quantity only = m_track->of(Quantity::Norm).empty() ? Quantity::Mean : Quantity::Norm;
    return !m_track->of(only).empty() && (m_isMask ? std::isnan(read(only, index)) : !std::isfinite(read(only, index)));
}

std::vector<IdRange<ValueId>> computeMetrics(const Dump &dump)
{
    std::vector<IdRange<ValueId>> metrics;
    StringId current;
    for (const ValueId value : dump.values.ids()) {
        const StringId metric = dump.nodes[dump.values[value].node].prefix;
        if (std::exchange(current, metric) != metric || metrics.empty())
            metrics.push_back({value.index(), 0});
        ++metrics.back().count;
    }
    return metrics;
}

std::vector<float> computeNegligibleSizes(const TimeSeriesTable &series, IdRange<ValueId> metric)
{
    std::vector<TimeSeriesReader> readers;
    for (const ValueId value : metric)
        readers.emplace_back(series.tracks[value]);
    std::vector<float> negligible(series.steps.size());
    parallelForSlices(negligible.size(), 256, [&](std::size_t first, std::size_t last) {
        std::vector<float> sizes;
        for (std::size_t index = first; index < last; ++index) {
            sizes.clear();
            for (const TimeSeriesReader &reader : readers) {
                if (const float size = reader.size(index); std::isfinite(size))
                    sizes.push_back(size);
            }
            const auto middle = sizes.begin() + (std::max<std::ptrdiff_t>(std::ssize(sizes), 1) - 1) / 2;
            std::ranges::nth_element(sizes, middle);
            negligible[index] = std::max(static_cast<float>(negligibleInLastDigits * series.resolution),
                                         sizes.empty() ? 0 : negligibleShareOfMedian * *middle);
        }
    });
    return negligible;
}

std::vector<SharedStep> findSharedSteps(const TimeSeriesTable &target, const TimeSeriesTable &bench)
{
    std::vector<SharedStep> shared;
    for (std::size_t index = 0; index < target.steps.size(); ++index) {
        if (const std::optional<std::size_t> other = bench.indexOf(target.steps[index]))
            shared.push_back({index, *other});
    }
    return shared;
}

LogRatio computeLogRatio(const TimeSeriesReader &target, const TimeSeriesReader &bench, SharedStep position,
                         float negligible)
{
    const bool usesNorms = target.hasNorm() && bench.hasNorm();
    const float ourPeak = target.peak(position.target);
    const float theirPeak = bench.peak(position.bench);
    const float targetValue = usesNorms ? target.size(position.target) : ourPeak;
    const float benchValue = usesNorms ? bench.size(position.bench) : theirPeak;
    if (!std::isfinite(targetValue + benchValue))
        return {0, std::numeric_limits<float>::quiet_NaN()};

    const float ratio = targetValue == benchValue
        ? 0
        : std::log((std::abs(targetValue) + negligible) / (std::abs(benchValue) + negligible));
    LogRatio gap{ratio, std::abs(ratio) / (usesNorms ? 1 : unsteadinessOfExtremes)};
    const float scale = unsteadinessOfExtremes * (std::max(ourPeak, theirPeak) + negligible);
    for (const Quantity extreme : {Quantity::Max, Quantity::Min}) {
        const float moved
            = std::abs(target.read(extreme, position.target) - bench.read(extreme, position.bench)) / scale;
        const bool isFill = extreme == Quantity::Min && (target.isMask() || bench.isMask());
        if (moved > gap.size && !isFill)
            gap.size = moved;
    }
    return gap;
}

} // namespace driftscope::trends
