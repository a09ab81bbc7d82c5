// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/TensorSamples.h"

#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

namespace driftscope {
namespace {

std::vector<std::int64_t> drawSamplePositions(std::int64_t elementCount)
{
    constexpr std::int64_t sampleCount = 128;
    std::vector<std::int64_t> positions(static_cast<std::size_t>(std::min(elementCount, sampleCount)));
    std::ranges::iota(positions, 0);
    if (elementCount > sampleCount) {
        std::mt19937_64 generator(static_cast<std::uint64_t>(elementCount));
        for (std::int64_t &position : positions)
            position = static_cast<std::int64_t>(generator() % static_cast<std::uint64_t>(elementCount));
    }
    return positions;
}

} // namespace

bool ConversionTolerance::admits(double first, double second) const
{
    const double difference = std::abs(first - second);
    return first == second || (std::isnan(first) && std::isnan(second))
        || (std::isfinite(difference)
            && difference <= std::max(absolute, relative * std::max(std::abs(first), std::abs(second))));
}

ConversionTolerance getConversionTolerance(DType first, DType second)
{
    if (first == second || !isInexact(first) || !isInexact(second))
        return {};
    const DTypeTraits &one = getTraits(first);
    const DTypeTraits &other = getTraits(second);
    return {one.unitRoundoff + other.unitRoundoff,
            one.unitRoundoff * one.smallestNormal + other.unitRoundoff * other.smallestNormal};
}

std::vector<double> gatherElements(const TensorReader &tensor, std::span<const std::int64_t> positions)
{
    std::vector<std::size_t> order(positions.size());
    std::ranges::iota(order, 0);
    std::ranges::sort(order, {}, [&](std::size_t index) { return positions[index]; });
    std::vector<double> elements(positions.size());
    for (const std::size_t index : order)
        readAsDoubles(tensor, positions[index], std::span(elements).subspan(index, 1));
    return elements;
}

std::vector<double> readSample(const TensorReader &tensor)
{
    return gatherElements(tensor, drawSamplePositions(tensor.shape().elementCount));
}

double measureSampleAgreement(const TensorReader &first, const TensorReader &second, ConversionTolerance tolerance,
                              const PositionMap &mapPosition)
{
    std::vector<std::int64_t> positions = drawSamplePositions(first.shape().elementCount);
    const std::vector<double> firstElements = gatherElements(first, positions);
    if (mapPosition)
        std::ranges::transform(positions, positions.begin(), mapPosition);
    const std::vector<double> secondElements = gatherElements(second, positions);
    double agreeingCount = 0;
    for (std::size_t index = 0; index < positions.size(); ++index)
        agreeingCount += tolerance.admits(firstElements[index], secondElements[index]) ? 1 : 0;
    return positions.empty() ? 1 : agreeingCount / static_cast<double>(positions.size());
}

double measureSampleDistance(const TensorReader &first, const TensorReader &second)
{
    const std::vector<std::int64_t> positions = drawSamplePositions(first.shape().elementCount);
    const std::vector<double> firstElements = gatherElements(first, positions);
    const std::vector<double> secondElements = gatherElements(second, positions);
    double distance = 0;
    for (std::size_t index = 0; index < positions.size(); ++index) {
        if (const double difference = firstElements[index] - secondElements[index]; std::isfinite(difference))
            distance += std::abs(difference);
    }
    return distance;
}

PositionMap makePartPositionMap(std::span<const std::int64_t> partSizes, std::size_t partIndex, std::int64_t blockCount)
{
    const std::int64_t width = std::max<std::int64_t>(partSizes[partIndex] / blockCount, 1);
    const std::int64_t start
        = std::ranges::fold_left(partSizes.first(partIndex), std::int64_t(0), std::plus()) / blockCount;
    const std::int64_t period = std::ranges::fold_left(partSizes, std::int64_t(0), std::plus()) / blockCount;
    return [=](std::int64_t position) { return position / width * period + start + position % width; };
}

} // namespace driftscope
