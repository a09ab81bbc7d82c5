// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/RowMetrics.h"

#include "model/Checksum.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

Accuracy reachedIf(bool isReached)
{
    return isReached ? Accuracy::Reached : Accuracy::Missed;
}

Accuracy accuracyOfElements(const TensorMetrics &metrics)
{
    if (metrics.state != MeasureState::Measured)
        return Accuracy::Unknown;
    if (metrics.nonFiniteMismatchCount > 0)
        return Accuracy::Missed;
    const double cosine = metrics.all.cosine();
    const double error = metrics.maxAbsoluteError;
    // Written so that the NaN cosine of a tensor that is zero on one side fails.
    return reachedIf(cosine >= 0.9 && error <= 1 && (cosine >= 0.99 || error <= 0.001));
}

Accuracy accuracyOfStatistics(const Alignment &alignment, AlignedValueId row)
{
    Accuracy accuracy = Accuracy::Unknown;
    for (const Statistic which : allStatistics) {
        const std::optional<StatisticPair> pair = getStatisticPair(alignment, row, which);
        if (!pair)
            continue;
        const double scale = std::max(std::abs(pair->target), std::abs(pair->bench)) + 1e-10;
        const bool isClose = pair->isEqual() || std::abs(pair->difference()) / scale <= 0.5;
        accuracy = std::max(accuracy, reachedIf(isClose));
    }
    return accuracy;
}

} // namespace

std::optional<double> computeTensorMetric(const TensorMetrics &metrics, TensorMetric which)
{
    if (metrics.state != MeasureState::Measured || metrics.nonFiniteMismatchCount > 0)
        return {};
    const auto count = static_cast<double>(metrics.elementCount);
    switch (which) {
    case TensorMetric::Cosine:
        // Two square roots can leave equal tensors one bit short of 1.
        return metrics.differingCount == 0 ? 1.0 : metrics.all.cosine();
    case TensorMetric::Distance:
        return metrics.all.distance();
    case TensorMetric::MaxAbsoluteError:
        return metrics.maxAbsoluteError;
    case TensorMetric::MaxRelativeError:
        return metrics.maxRelativeError;
    case TensorMetric::OneThousandthRatio:
        return static_cast<double>(metrics.withinOneThousandth) / count;
    case TensorMetric::FiveThousandthsRatio:
        break;
    }
    return static_cast<double>(metrics.withinFiveThousandths) / count;
}

bool nonTensorValuesDiffer(const Alignment &alignment, AlignedValueId row)
{
    const Value &target = alignment.target->values[alignment.rows[row].target];
    const Value &bench = alignment.bench->values[alignment.rows[row].bench];
    if (target.isTensor() || bench.isTensor())
        return target.kind != bench.kind;
    if (target.kind == ValueKind::Device && bench.kind == ValueKind::Device)
        return false;
    const std::string_view targetText = alignment.target->strings[target.text];
    const std::string_view benchText = alignment.bench->strings[bench.text];
    if (target.kind == ValueKind::DTypeName && bench.kind == ValueKind::DTypeName && targetText != benchText)
        return parseDType(targetText) == DType::Unknown || parseDType(targetText) != parseDType(benchText);
    if (target.kind != bench.kind) {
        const std::optional<StatisticPair> numbers = getStatisticPair(alignment, row, Statistic::Max);
        return !numbers || !numbers->isEqual();
    }
    return targetText != benchText
        || alignment.target->shapes[target.shape].text != alignment.bench->shapes[bench.shape].text;
}

bool isRequiresGradConsistent(const Alignment &alignment, AlignedValueId row)
{
    const std::optional<bool> &target = alignment.target->values[alignment.rows[row].target].requiresGrad;
    const std::optional<bool> &bench = alignment.bench->values[alignment.rows[row].bench].requiresGrad;
    return !target.has_value() || !bench.has_value() || *target == *bench;
}

Accuracy computeClassicAccuracy(const Alignment &alignment, const Measurements &measurements, AlignedValueId row)
{
    const AlignedValue &sides = alignment.rows[row];
    if (!sides.isPaired())
        return Accuracy::Unknown;
    const Dump &target = *alignment.target;
    const Dump &bench = *alignment.bench;
    const bool areTensors = target.values[sides.target].isTensor() && bench.values[sides.bench].isTensor();
    if (areTensors && !sides.isReshaped
        && target.getShape(sides.target).dimensions != bench.getShape(sides.bench).dimensions)
        return Accuracy::ShapeMismatch;
    if (alignment.mode() == DumpMode::Tensor)
        return accuracyOfElements(measurements.of(row));
    if (alignment.mode() == DumpMode::Statistics)
        return accuracyOfStatistics(alignment, row);
    if (!areTensors)
        return reachedIf(!nonTensorValuesDiffer(alignment, row));
    const std::optional<bool> areEqual = haveEqualChecksums(target, sides.target, bench, sides.bench);
    return areEqual.has_value() ? reachedIf(*areEqual) : Accuracy::Unknown;
}

} // namespace driftscope
