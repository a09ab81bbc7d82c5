// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/outcomes/ValueComparison.h"

#include "base/Diagnostic.h"
#include "base/Parallel.h"
#include "compare/metrics/MeasureTensors.h"
#include "compare/metrics/RowDifference.h"
#include "compare/metrics/RowTensors.h"
#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

namespace driftscope {
namespace {

/// The top-1 agreement of a larger output is computed from evenly spaced positions with this many elements in all.
constexpr std::int64_t maxTop1Elements = std::int64_t{1} << 24;

std::optional<double> computeTop1Agreement(const RowTensors &tensors, const TaskContext &task)
{
    const Shape &shape = tensors.target->shape();
    const Shape &benchShape = tensors.bench->shape();
    if (shape.dimensions.size() < 2 || benchShape.dimensions.empty() || !isInexact(tensors.target->dtype()))
        return std::nullopt;
    const std::int64_t classCount = shape.dimensions.back();
    if (classCount < 2 || classCount > maxTop1Elements || classCount != benchShape.dimensions.back()
        || shape.elementCount != benchShape.elementCount || shape.elementCount == 0)
        return std::nullopt;
    const std::int64_t stride = classCount * ((shape.elementCount - 1) / maxTop1Elements + 1);
    const auto positionCount = static_cast<std::size_t>((shape.elementCount - 1) / stride + 1);
    std::atomic<std::size_t> equalCount = 0;
    const auto sliceSize = static_cast<std::size_t>(std::max<std::int64_t>((1 << 18) / classCount, 1));
    parallelForSlices(positionCount, sliceSize, [&](std::size_t first, std::size_t last) {
        task.throwIfCancelled();
        std::vector<double> scores(static_cast<std::size_t>(classCount));
        const auto findArgmax = [&](const TensorReader &reader, std::size_t position) {
            readAsDoubles(reader, static_cast<std::int64_t>(position) * stride, scores);
            std::size_t argmax = 0;
            double maximum = scores.front();
            for (std::size_t index = 1; index < scores.size(); ++index) {
                if (scores[index] > maximum) [[unlikely]] {
                    maximum = scores[index];
                    argmax = index;
                }
            }
            return argmax;
        };
        for (std::size_t position = first; position < last; ++position)
            equalCount += findArgmax(*tensors.target, position) == findArgmax(*tensors.bench, position) ? 1 : 0;
    });
    return static_cast<double>(equalCount) / static_cast<double>(positionCount);
}

void applyMetrics(const TensorMetrics &metrics, bool isInteger, Outcome &outcome)
{
    outcome.isMeasured = true;
    outcome.relativeError = isInteger ? static_cast<double>(metrics.differingCount)
            / static_cast<double>(std::max<std::int64_t>(metrics.elementCount, 1))
                                      : metrics.live.relativeError();
    // Cropped padding and mask fill show in the statistics, but are no part of the result.
    outcome.isTargetNonFinite = outcome.isTargetNonFinite && metrics.targetNanCount + metrics.targetInfCount > 0;
    outcome.isBenchNonFinite = outcome.isBenchNonFinite && metrics.benchNanCount + metrics.benchInfCount > 0;
    if (metrics.nonFiniteMismatchCount > 0)
        outcome.relativeError = std::numeric_limits<double>::infinity();
}

/// Throws Error if a tensor file cannot be read.
void measureOutcome(const OutcomeInput &input, Outcome &outcome)
{
    const Alignment &alignment = input.alignment;
    const ValueId target = alignment.rows[outcome.targetRow].target;
    const ValueId bench = alignment.rows[outcome.benchRow].bench;
    const bool isInteger = !isInexact(alignment.target->values[target].dtype);
    if (outcome.targetRow == outcome.benchRow) {
        const TensorMetrics *metrics = input.measurements.measured(outcome.targetRow);
        if (!metrics)
            return;
        applyMetrics(*metrics, isInteger, outcome);
        if (!isInteger) // Unlike the metrics, the difference excludes padded positions.
            outcome.relativeError = input.differences[outcome.targetRow].error;
        if (input.tensors && outcome.kind == OutcomeKind::Output)
            outcome.top1Agreement = computeTop1Agreement(
                openMeasuredRow(alignment, input.measurements, outcome.targetRow, *input.tensors), input.task);
    } else if (input.tensors && hasElements(*alignment.target, target) && hasElements(*alignment.bench, bench)) {
        RowTensors tensors;
        tensors.target = openValue(*alignment.target, target, *input.tensors);
        tensors.bench = openValue(*alignment.bench, bench, *input.tensors);
        if (!haveSameExtents(tensors.target->shape(), tensors.bench->shape()))
            return;
        const FillLimits fill{getFillLimit(alignment.target->values[target]),
                              getFillLimit(alignment.bench->values[bench])};
        applyMetrics(
            measureElements(*tensors.target, *tensors.bench, 0, tensors.target->shape().elementCount, fill, input.task),
            isInteger, outcome);
        outcome.top1Agreement = computeTop1Agreement(tensors, input.task);
    }
}

double getScalarOrNorm(const Dump &dump, ValueId id)
{
    const Statistic statistic = dump.getShape(id).elementCount == 1 ? Statistic::Max : Statistic::Norm;
    return dump.values[id].statistic(statistic).value_or(unknownNumber);
}

bool hasNonFiniteResult(const Dump &dump, ValueId id)
{
    return holdsNonFinite(dump.values[id]) && (dump.getShape(id).elementCount == 1 || !holdsMaskFill(dump.values[id]));
}

} // namespace

double computeRelativeDifference(double first, double second)
{
    return first == second ? 0 : std::abs(first - second) / std::max(std::abs(first), std::abs(second));
}

double computeRelativeError(const OutcomeInput &input, AlignedValueId targetRow, AlignedValueId benchRow)
{
    const Alignment &alignment = input.alignment;
    const ValueId target = alignment.rows[targetRow].target;
    const ValueId bench = alignment.rows[benchRow].bench;
    const std::int64_t count = alignment.target->getShape(target).elementCount;
    if (targetRow == benchRow && count > 1 && alignment.rows[targetRow].tokenScope == TokenScope::Incomparable)
        return unknownNumber;
    RowDifference difference;
    if (targetRow == benchRow)
        difference = input.differences[targetRow];
    const bool isUncompared
        = difference.differenceKind == DifferenceKind::Unknown || difference.differenceKind == DifferenceKind::Shape;
    if (isUncompared && count == alignment.bench->getShape(bench).elementCount)
        difference
            = computeStatisticsDifference(alignment.target->values[target], alignment.bench->values[bench], count);
    const DifferenceKind kind = difference.differenceKind;
    return kind >= DifferenceKind::Identical && kind <= DifferenceKind::NonFinite ? difference.error : unknownNumber;
}

Outcome compareValues(const OutcomeInput &input, OutcomeKind kind, AlignedValueId targetRow, AlignedValueId benchRow)
{
    const Alignment &alignment = input.alignment;
    Outcome outcome;
    outcome.kind = kind;
    outcome.targetRow = targetRow;
    outcome.benchRow = benchRow;
    if (targetRow) {
        const ValueId id = alignment.rows[targetRow].target;
        outcome.node = alignment.target->getName(alignment.target->values[id].node);
        outcome.target = getScalarOrNorm(*alignment.target, id);
        outcome.isTargetNonFinite = hasNonFiniteResult(*alignment.target, id);
    }
    if (benchRow) {
        const ValueId id = alignment.rows[benchRow].bench;
        outcome.benchNode = alignment.bench->getName(alignment.bench->values[id].node);
        outcome.bench = getScalarOrNorm(*alignment.bench, id);
        outcome.isBenchNonFinite = hasNonFiniteResult(*alignment.bench, id);
    }
    if (!targetRow || !benchRow)
        return outcome;
    outcome.relativeError = computeRelativeError(input, targetRow, benchRow);
    // A large negative scalar is a value and not mask fill.
    if (alignment.target->getShape(alignment.rows[targetRow].target).elementCount == 1
        && std::isfinite(outcome.target + outcome.bench) && !std::isnan(outcome.relativeError)) {
        outcome.relativeError = computeRelativeDifference(outcome.target, outcome.bench);
        outcome.isMeasured = true;
        return outcome;
    }
    try {
        measureOutcome(input, outcome);
    } catch (const Error &) {
        outcome.top1Agreement.reset(); // The statistics still apply.
    }
    return outcome;
}

} // namespace driftscope
