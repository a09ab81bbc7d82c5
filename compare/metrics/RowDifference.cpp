// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/RowDifference.h"

#include "model/Checksum.h"
#include "model/InputKind.h"
#include "model/RowMetrics.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

bool isSameNumber(double left, double right)
{
    return left == right || (std::isnan(left) && std::isnan(right));
}

/// Fills in likeness, gaps and error from the statistics that both sides recorded.
void compareStatistics(const Value &target, const Value &bench, double elementCount, double resolution,
                       RowDifference &difference)
{
    // Fill differs between dtypes and drowns every statistic but Max.
    const bool isMasked = holdsMaskFill(target) && holdsMaskFill(bench);
    std::array<double, 4> gap = {};
    std::array<double, 4> size = {};
    for (const Statistic which : allStatistics) {
        const double targetValue = target.getStatistic(which);
        const double benchValue = bench.getStatistic(which);
        const auto position = static_cast<std::size_t>(which);
        if (!target.hasStatistic(which) || !bench.hasStatistic(which)) {
            // A sum of tensors has only a mean, whose scale must come from the other side.
            if (const double only = targetValue + benchValue; std::isfinite(only))
                size[position] = std::abs(only);
            continue;
        }
        if (isSameNumber(targetValue, benchValue))
            difference.differenceKind = std::max(difference.differenceKind, DifferenceKind::Identical);
        else
            difference.differenceKind = std::max(difference.differenceKind, DifferenceKind::Numeric);
        if (isMasked && (which != Statistic::Max || isMaskFill(targetValue)))
            continue;
        if (std::isfinite(targetValue) && std::isfinite(benchValue)) {
            size[position] = std::max(std::abs(targetValue), std::abs(benchValue));
            gap[position] = std::max(0.0, std::abs(targetValue - benchValue) - resolution * size[position]);
        } else if (which <= Statistic::Min && !isSameNumber(targetValue, benchValue)) {
            // Mean and Norm do not count: in float16 they overflow on finite data.
            difference.differenceKind = DifferenceKind::NonFinite;
        }
    }
    const double peak = std::max(size[0], size[1]);
    const double rootMeanSquare = size[3] > 0 ? size[3] / std::sqrt(elementCount) : peak;
    const auto share = [](double part, double whole) { return part > 0 ? part / std::max(whole, part / 2) : 0; };
    difference.gaps = {share(std::max(gap[0], gap[1]), peak), share(gap[3], size[3]), share(gap[2], rootMeanSquare)};
    difference.error = std::max({difference.gaps.extremes, difference.gaps.norm, difference.gaps.mean});
    // Statistics that differ only in digits that one side did not print are equal.
    if (resolution > 0 && difference.error == 0 && difference.differenceKind == DifferenceKind::Numeric)
        difference.differenceKind = DifferenceKind::Identical;
}

RowDifference compareTensors(const Alignment &alignment, const AlignedValue &row, const TensorMetrics &metrics)
{
    const Value &target = alignment.target->values[row.target];
    const Value &bench = alignment.bench->values[row.bench];
    const Shape &shape = alignment.target->shapes[target.shape];
    const bool isMeasured = metrics.state == MeasureState::Measured;
    if (const Shape &other = alignment.bench->shapes[bench.shape];
        !isMeasured && !row.isReshaped && shape.dimensions != other.dimensions) {
        const auto mayBeEqual
            = [](std::int64_t first, std::int64_t second) { return first == second || first < 0 || second < 0; };
        // A negative length is unknown.
        return std::ranges::equal(shape.dimensions, other.dimensions, mayBeEqual)
                || std::ranges::contains(shape.dimensions, unknownRankLength)
                || std::ranges::contains(other.dimensions, unknownRankLength)
            ? RowDifference()
            : RowDifference{DifferenceKind::Shape, unbounded};
    }
    if (shape.elementCount == 0)
        return {DifferenceKind::Identical};

    RowDifference difference;
    const double resolution
        = std::max(getStatisticResolution(*alignment.target, target), getStatisticResolution(*alignment.bench, bench));
    compareStatistics(target, bench, static_cast<double>(shape.elementCount), resolution, difference);
    if (isMeasured) {
        difference.isMeasured = true;
        difference.error = metrics.live.relativeError();
        difference.differenceKind = metrics.differingCount == 0 ? DifferenceKind::Identical : DifferenceKind::Numeric;
        if (metrics.nonFiniteMismatchCount > 0)
            difference.differenceKind = DifferenceKind::NonFinite;
    } else if (const std::optional<bool> areEqual
               = haveEqualChecksums(*alignment.target, row.target, *alignment.bench, row.bench);
               areEqual.has_value() && target.dtype == bench.dtype) {
        // Equal bytes can still give different sums on different devices.
        if (*areEqual)
            return {DifferenceKind::Identical};
        difference.differenceKind = std::max(difference.differenceKind, DifferenceKind::Numeric);
    } else if (difference.differenceKind == DifferenceKind::Identical
               && alignment.target->strings[target.text] != alignment.bench->strings[bench.text] && target.text
               && bench.text) {
        difference.differenceKind = DifferenceKind::Numeric;
    }
    if (difference.differenceKind == DifferenceKind::NonFinite)
        difference.error = unbounded;
    return difference;
}

} // namespace

RowDifference computeDifference(const Alignment &alignment, const Measurements &measurements, AlignedValueId row)
{
    const AlignedValue &values = alignment.rows[row];
    if (!values.isPaired() || values.tokenScope == TokenScope::Incomparable)
        return {};
    const Value &target = alignment.target->values[values.target];
    const Value &bench = alignment.bench->values[values.bench];
    if (target.isTensor() && bench.isTensor())
        return compareTensors(alignment, values, measurements.of(row));
    if (!nonTensorValuesDiffer(alignment, row))
        return {DifferenceKind::Identical};
    return {DifferenceKind::Plain, unbounded};
}

RowDifference computeStatisticsDifference(const Value &target, const Value &bench, std::int64_t elementCount)
{
    RowDifference difference;
    compareStatistics(target, bench, static_cast<double>(elementCount), 0, difference);
    if (difference.differenceKind == DifferenceKind::NonFinite)
        difference.error = unbounded;
    return difference;
}

bool holdsMaskFill(const Value &value)
{
    const double lowest = value.getStatistic(Statistic::Min);
    const double highest = value.getStatistic(Statistic::Max);
    if (!isInexact(value.dtype) || !isMaskFill(lowest))
        return false;
    // A constant tensor is fill only if it holds a conventional value: a log-likelihood can be as negative.
    if (highest == lowest)
        return lowest <= -9.9e8 || lowest == -1e4 || lowest == -9984 || lowest == -getTraits(DType::Float16).largest;
    return highest < unbounded && isDominantMaskFill(lowest, highest);
}

bool holdsNonFinite(const Value &value)
{
    return value.isTensor()
        && !(std::isfinite(value.getStatistic(Statistic::Max)) && std::isfinite(value.getStatistic(Statistic::Min)));
}

} // namespace driftscope
