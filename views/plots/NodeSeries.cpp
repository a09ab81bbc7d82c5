// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/plots/NodeSeries.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

constexpr float infinity = std::numeric_limits<float>::infinity();

float computeMagnitude(double number)
{
    return std::abs(number) <= std::numeric_limits<float>::max() ? static_cast<float>(std::abs(number)) : infinity;
}

float normMagnitude(const Dump &dump, ValueId value)
{
    const auto norm = value ? dump.values[value].statistic(Statistic::Norm) : std::nullopt;
    return norm ? computeMagnitude(*norm) : unknownError;
}

float metricMagnitude(const Comparison &comparison, const Column &column, AlignedValueId row, Cell &cell)
{
    column.read(comparison, row, cell);
    if (cell.kind == Cell::Kind::Text)
        return unknownError;
    const double number = cell.kind == Cell::Kind::Percent ? cell.number / 100 : cell.number;
    return computeMagnitude(column.isLargerBetter ? 1 - number : number);
}

/// Leaves the value unknown if no output has the quantity.
void takeLargestOutput(const Comparison &comparison, const PlotQuantity &quantity, SeriesPoint &point, Cell &cell)
{
    const Alignment &alignment = *comparison.alignment;
    const bool isNorm = quantity.kind == PlotQuantity::Kind::Norm;
    for (const AlignedValueId row : alignment.pairs[point.pair].rows) {
        const Value &output = alignment.getPrimaryValue(row);
        if (!isProduced(output.role) || !output.isTensor())
            continue;
        const float value = isNorm ? normMagnitude(comparison.target(), alignment.rows[row].target)
                                   : metricMagnitude(comparison, quantity.column, row, cell);
        if (std::isnan(value) || value <= point.value)
            continue;
        point.value = value;
        point.row = row;
        if (isNorm)
            point.reference = normMagnitude(comparison.bench(), alignment.rows[row].bench);
    }
}

void assignLevels(NodeSeries &series)
{
    float lowest = infinity;
    float highest = 0;
    for (const SeriesPoint &point : series.points) {
        series.hasZero |= point.value == 0;
        series.hasNonFinite |= std::isinf(point.value) || std::isinf(point.reference);
        series.hasReference |= !std::isnan(point.reference);
        series.hasBackward |= point.isBackward;
        // A tolerance beyond 100% would only flatten the errors.
        const bool isTolerance = series.kind == PlotQuantity::Kind::Error;
        for (const float value : {point.value, isTolerance ? std::min(point.reference, 0.99F) : point.reference}) {
            if (value > 0 && value < infinity) {
                lowest = std::min(lowest, value);
                highest = std::max(highest, value);
            }
        }
    }
    series.lowestDecade = highest > 0 ? static_cast<int>(std::floor(std::log10(lowest))) : -8;
    series.highestDecade = highest > 0 ? static_cast<int>(std::floor(std::log10(highest))) + 1 : 0;
    const auto getLevel = [&series](float value) -> double {
        if (std::isinf(value))
            return series.nonFiniteLevel();
        return value == 0 ? series.zeroLevel() : std::log10(value);
    };
    for (SeriesPoint &point : series.points) {
        point.level = static_cast<float>(getLevel(point.value));
        point.referenceLevel = static_cast<float>(getLevel(point.reference));
        if (series.kind == PlotQuantity::Kind::Error)
            point.referenceLevel = std::min(point.referenceLevel, static_cast<float>(series.highestDecade));
    }
}

} // namespace

std::size_t NodeSeries::indexNear(AlignedNodeId pair) const
{
    const auto found = std::ranges::lower_bound(points, pair, {}, &SeriesPoint::pair);
    return std::min(static_cast<std::size_t>(found - points.begin()), points.size() - 1);
}

NodeSeries buildNodeSeries(const Comparison &comparison, const PlotQuantity &quantity, const TaskContext &task)
{
    const Evaluation &evaluation = *comparison.evaluation;
    NodeSeries series{.kind = quantity.kind};
    Cell cell;
    for (const AlignedNodeId pair : comparison.alignment->pairs.ids()) {
        task.throwIfCancelled();
        const NodeEvaluation &evaluate = evaluation.pairs[pair];
        SeriesPoint point{.pair = pair, .value = unknownError, .status = evaluate.status};
        point.isBackward = comparison.alignment->getPrimaryNode(pair).direction != Direction::Forward;
        if (quantity.kind == PlotQuantity::Kind::Error) {
            point.value = evaluate.error;
            point.reference = std::isinf(evaluate.tolerance) ? unknownError : evaluate.tolerance;
        } else {
            takeLargestOutput(comparison, quantity, point, cell);
        }
        if (!std::isnan(point.value))
            series.points.push_back(point);
    }
    assignLevels(series);
    for (std::size_t index = 0; index < evaluation.findings.size() && !series.points.empty(); ++index) {
        if (const Finding &finding = evaluation.findings[index]; finding.pair && !finding.isSuppressed)
            series.findings.emplace_back(index, series.indexNear(finding.pair));
    }
    return series;
}

} // namespace driftscope
