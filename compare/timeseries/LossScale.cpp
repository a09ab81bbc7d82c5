// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/timeseries/LossScale.h"

#include "compare/timeseries/TimeSeriesReader.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace driftscope::trends {
namespace {

/// A new ratio of the scales needs three quarters of the tensors within this distance of it, as a binary logarithm.
constexpr float maxExponentDeviation = 0.1F;
/// Where no float16 tensor was recorded, a smaller factor than 2 to this power is taken for a wrong average.
constexpr int minExponentWithoutFloat16 = 8;

/// Paired gradients that either all carry the loss scale, or none.
struct GradientGroup
{
    Phase phase = Phase::Gradient;
    std::vector<AlignedValue> rows;
    std::vector<std::pair<TimeSeriesReader, TimeSeriesReader>> readers;
};

/// One group for each phase, in their order. Each communicated tensor is its own group, as it need not be a gradient.
std::vector<GradientGroup> groupGradients(const Alignment &alignment, const TimeSeriesPair &series)
{
    std::map<std::pair<Phase, ValueId>, GradientGroup> groups;
    for (const AlignedValue &row : alignment.rows) {
        const Phase phase = row.isPaired() ? series.target->tracks[row.target].phase : Phase::Activation;
        if (phase < Phase::ActivationGradient || phase > Phase::Gradient)
            continue;
        GradientGroup &group = groups[{phase, phase == Phase::Communication ? row.target : ValueId()}];
        group.phase = phase;
        group.rows.push_back(row);
        group.readers.emplace_back(TimeSeriesReader(series.target->tracks[row.target]),
                                   TimeSeriesReader(series.bench->tracks[row.bench]));
    }
    std::vector<GradientGroup> ordered;
    ordered.reserve(groups.size());
    for (auto &entry : groups)
        ordered.push_back(std::move(entry.second));
    return ordered;
}

/// The binary logarithms of the target's sizes over the bench's, for a sample of the tensors, in ascending order.
std::vector<float> sampleLogRatios(const GradientGroup &group, const TimeSeriesPair &series, SharedStep position)
{
    constexpr std::size_t maxSampleCount = 32;
    const double minSize = negligibleInLastDigits * std::max(series.target->resolution, series.bench->resolution);
    std::vector<float> ratios;
    for (std::size_t index = 0; index < group.readers.size(); index += group.readers.size() / maxSampleCount + 1) {
        const float target = group.readers[index].first.size(position.target);
        const float bench = group.readers[index].second.size(position.bench);
        if (target > minSize && bench > minSize && std::isnormal(target / bench))
            ratios.push_back(std::log2(target / bench));
    }
    std::ranges::sort(ratios);
    return ratios;
}

std::optional<int> findCommonExponent(std::span<const float> logRatios)
{
    if (logRatios.empty())
        return std::nullopt;
    const float exponent = std::round(logRatios[logRatios.size() / 2]);
    const auto closeCount = std::ranges::count_if(
        logRatios, [&](float ratio) { return std::abs(ratio - exponent) <= maxExponentDeviation; });
    return 4 * closeCount > 3 * std::ssize(logRatios) ? std::optional(static_cast<int>(exponent)) : std::nullopt;
}

void divideLargerSide(const GradientGroup &group, SharedStep position, int exponent, TimeSeriesTable &target,
                      TimeSeriesTable &bench)
{
    for (const AlignedValue &row : group.rows) {
        TimeSeries &track = exponent > 0 ? target.tracks[row.target] : bench.tracks[row.bench];
        const std::size_t index = exponent > 0 ? position.target : position.bench;
        for (const Quantity quantity : {Quantity::Max, Quantity::Min, Quantity::Mean, Quantity::Norm}) {
            if (std::vector<float> &numbers = track.quantities[std::to_underlying(quantity)]; !numbers.empty())
                numbers[index] = std::ldexp(numbers[index], -std::abs(exponent));
        }
    }
}

} // namespace

bool mayScaleLoss(const Dump &catalog)
{
    return std::ranges::contains(catalog.values, DType::Float16, &Value::dtype);
}

std::optional<LossScaleDifference> equalizeLossScales(const Alignment &alignment, TimeSeriesPair &series)
{
    const std::vector<GradientGroup> groups = groupGradients(alignment, series);
    if (groups.empty() || groups.front().phase == Phase::Communication)
        return std::nullopt;
    const bool hasFloat16 = mayScaleLoss(*alignment.target) || mayScaleLoss(*alignment.bench);
    std::optional<LossScaleDifference> difference;
    std::shared_ptr<TimeSeriesTable> target;
    std::shared_ptr<TimeSeriesTable> bench;
    int exponent = 0;
    bool reachesReducedGradients = false;
    for (const SharedStep position : findSharedSteps(*series.target, *series.bench)) {
        // A factor that the earliest gradients lack does not come from the loss.
        const std::optional<int> common = findCommonExponent(sampleLogRatios(groups.front(), series, position));
        if (common && (hasFloat16 || difference || std::abs(*common) >= minExponentWithoutFloat16))
            exponent = *common;
        if (exponent == 0)
            continue;
        if (!difference) {
            difference = LossScaleDifference{series.target->steps[position.target], std::ldexp(1.0, exponent)};
            target = std::make_shared<TimeSeriesTable>(*series.target);
            bench = std::make_shared<TimeSeriesTable>(*series.bench);
        }
        for (const GradientGroup &group : groups) {
            const std::vector<float> ratios = sampleLogRatios(group, series, position);
            const bool isScaled = ratios.empty() || &group == groups.data()
                || ratios[ratios.size() / 2] / static_cast<float>(exponent) > 0.5F;
            if (isScaled)
                divideLargerSide(group, position, exponent, *target, *bench);
            reachesReducedGradients
                = reachesReducedGradients || (isScaled && !ratios.empty() && group.phase == Phase::Gradient);
        }
    }
    if (!difference)
        return std::nullopt;
    difference->isUpdateCompared
        = (groups.size() > 1 && groups.back().phase == Phase::Gradient && !reachesReducedGradients)
        || std::ranges::any_of(alignment.rows, [&](const AlignedValue &row) {
               return row.isPaired() && target->tracks[row.target].phase == Phase::OptimizerState;
           });
    series = {std::move(target), std::move(bench)};
    return difference;
}

} // namespace driftscope::trends
