// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/outcomes/SplitResults.h"

#include "base/Diagnostic.h"
#include "compare/metrics/DerivedTensors.h"
#include "compare/metrics/MeasureTensors.h"
#include "compare/metrics/ValueReader.h"
#include "compare/outcomes/RunResults.h"
#include "compare/outcomes/ValueComparison.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

/// The statistics of several tensors taken as one.
struct CombinedTensor
{
    Value value;
    std::int64_t elementCount = 0;
    double sum = 0;
    bool isNonFinite = false;
    bool hasStatistics = true;
};

CombinedTensor combineTensors(const AlignedRun &run, std::span<const AlignedValueId> rows)
{
    CombinedTensor combined{.value = run.getValue(rows.front())};
    double maximum = -HUGE_VAL;
    double minimum = HUGE_VAL;
    double norm = 0;
    for (const AlignedValueId row : rows) {
        const Value &part = run.getValue(row);
        const auto read = [&](Statistic statistic) {
            combined.hasStatistics = combined.hasStatistics && part.statistic(statistic);
            return part.getStatistic(statistic);
        };
        const std::int64_t count = run.countElements(row);
        maximum = std::max(maximum, read(Statistic::Max));
        minimum = std::min(minimum, read(Statistic::Min));
        norm = std::hypot(norm, read(Statistic::Norm));
        combined.sum += read(Statistic::Mean) * static_cast<double>(count);
        combined.elementCount
            = std::min(combined.elementCount, std::numeric_limits<std::int64_t>::max() - count) + count;
        combined.isNonFinite = combined.isNonFinite || (holdsNonFinite(part) && (count == 1 || !holdsMaskFill(part)));
    }
    combined.value.setStatistic(Statistic::Max, maximum);
    combined.value.setStatistic(Statistic::Min, minimum);
    combined.value.setStatistic(Statistic::Mean, combined.sum / static_cast<double>(combined.elementCount));
    combined.value.setStatistic(Statistic::Norm, norm);
    return combined;
}

/// Sets the error of @p outcome to @p error, unless a side has NaN, Inf or no statistics.
void setCombinedError(const CombinedTensor &target, const CombinedTensor &bench, double error, Outcome &outcome)
{
    outcome.isTargetNonFinite = target.isNonFinite;
    outcome.isBenchNonFinite = bench.isNonFinite;
    outcome.relativeError = target.hasStatistics && bench.hasStatistics && !target.isNonFinite ? error : unknownNumber;
    if (target.isNonFinite != bench.isNonFinite)
        outcome.relativeError = std::numeric_limits<double>::infinity();
}

/// Throws Error if a file cannot be read or the shapes do not fit together.
std::unique_ptr<TensorReader> openConcatenation(const AlignedRun &run, std::span<const AlignedValueId> rows, int axis,
                                                const TensorSource &tensors)
{
    TensorReaders parts;
    for (const AlignedValueId row : rows)
        parts.push_back(openValue(run.dump, run.getValueId(row), tensors));
    return concatenateTensors(std::move(parts), axis);
}

} // namespace

Outcome compareSummedLosses(const OutcomeInput &input, std::span<const AlignedValueId> targetRows,
                            std::span<const AlignedValueId> benchRows)
{
    const CombinedTensor target = combineTensors(AlignedRun::fromTarget(input.alignment, input.flow), targetRows);
    const CombinedTensor bench = combineTensors(AlignedRun::fromBench(input.alignment, input.flow), benchRows);
    Outcome outcome = compareValues(input, OutcomeKind::Loss, targetRows.back(), benchRows.back());
    outcome.target = target.sum;
    outcome.bench = bench.sum;
    setCombinedError(target, bench, computeRelativeDifference(target.sum, bench.sum), outcome);
    return outcome;
}

std::optional<Outcome> compareConcatenatedOutputs(const OutcomeInput &input, std::span<const AlignedValueId> targetRows,
                                                  std::span<const AlignedValueId> benchRows)
{
    const AlignedRun targetRun = AlignedRun::fromTarget(input.alignment, input.flow);
    const AlignedRun benchRun = AlignedRun::fromBench(input.alignment, input.flow);
    const CombinedTensor target = combineTensors(targetRun, targetRows);
    const CombinedTensor bench = combineTensors(benchRun, benchRows);
    if (target.elementCount != bench.elementCount)
        return std::nullopt;
    Outcome outcome = compareValues(input, OutcomeKind::Output, targetRows.back(), {});
    outcome.benchRow = benchRows.back();
    outcome.benchNode = benchRun.dump.getName(benchRun.getValue(outcome.benchRow).node);
    outcome.target = target.value.statistics[3];
    outcome.bench = bench.value.statistics[3];
    setCombinedError(target, bench, computeStatisticsDifference(target.value, bench.value, target.elementCount).error,
                     outcome);

    // The runs split the first axis on which their first parts differ.
    const std::vector<std::int64_t> &dimensions = targetRun.dump.shapes[target.value.shape].dimensions;
    const auto axis = static_cast<int>(
        std::ranges::mismatch(dimensions, benchRun.dump.shapes[bench.value.shape].dimensions).in1 - dimensions.begin());
    if (!input.tensors || input.alignment.mode() != DumpMode::Tensor || !std::isfinite(outcome.relativeError))
        return outcome;
    try {
        const auto targetTensor = openConcatenation(targetRun, targetRows, axis, *input.tensors);
        const auto benchTensor = openConcatenation(benchRun, benchRows, axis, *input.tensors);
        outcome.isMeasured = haveSameExtents(targetTensor->shape(), benchTensor->shape());
        if (outcome.isMeasured) {
            const FillLimits fill{getFillLimit(target.value), getFillLimit(bench.value)};
            outcome.relativeError
                = measureElements(*targetTensor, *benchTensor, 0, targetTensor->shape().elementCount, fill, input.task)
                      .live.relativeError();
        }
    } catch (const Error &) {
        outcome.isMeasured = false; // The statistics still apply.
    }
    return outcome;
}

} // namespace driftscope
