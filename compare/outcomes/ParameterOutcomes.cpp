// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/outcomes/ParameterOutcomes.h"

#include "base/Diagnostic.h"
#include "base/Parallel.h"
#include "compare/metrics/RowDifference.h"
#include "compare/metrics/RowTensors.h"
#include "compare/metrics/ValueReader.h"
#include "compare/outcomes/ValueComparison.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <set>
#include <tuple>
#include <utility>

namespace driftscope {
namespace {

constexpr std::int64_t sampleRunCount = 8;
constexpr std::int64_t sampleRunLength = 4;

/// Short runs of elements, spread evenly over the tensor.
std::vector<float> readSample(const TensorReader &reader)
{
    const std::int64_t count = reader.shape().elementCount;
    const std::int64_t stride = std::max(sampleRunLength, count / sampleRunCount + 1);
    std::vector<float> sample;
    std::array<double, sampleRunLength> buffer = {};
    for (std::int64_t first = 0; first < count; first += stride) {
        const auto elements
            = std::span(buffer).first(static_cast<std::size_t>(std::min(sampleRunLength, count - first)));
        readAsDoubles(reader, first, elements);
        for (const double element : elements)
            sample.push_back(static_cast<float>(element));
    }
    return sample;
}

void sampleWeight(const OutcomeInput &input, ParameterOutcome &parameter)
{
    if (!parameter.weightRow || !parameter.gradientRow || !input.measurements.measured(parameter.weightRow))
        return;
    input.task.throwIfCancelled();
    try {
        const RowTensors tensors
            = openMeasuredRow(input.alignment, input.measurements, parameter.weightRow, *input.tensors);
        parameter.targetSample = readSample(*tensors.target);
        parameter.benchSample = readSample(*tensors.bench);
    } catch (const Error &) {
        parameter.targetSample.clear(); // The update is then measured from statistics.
    }
}

/// NaN if the norm is not recorded, and infinite if the tensor holds NaN or Inf.
double getNorm(const Dump &dump, ValueId id)
{
    if (!id)
        return unknownNumber;
    if (holdsNonFinite(dump.values[id]))
        return std::numeric_limits<double>::infinity();
    // The norm of a float16 tensor can overflow although its elements are finite.
    const double norm = dump.values[id].statistic(Statistic::Norm).value_or(unknownNumber);
    return std::isfinite(norm) ? std::abs(norm) : unknownNumber;
}

/// Accumulates tensors into one outcome, as if they were concatenated.
class NormAccumulator
{
public:
    NormAccumulator(const Alignment &alignment, OutcomeKind kind)
        : m_alignment(alignment)
    {
        m_outcome.kind = kind;
    }

    /// @p error is the tensor's relative error. In a single run, @p benchRow is none.
    void addTensor(AlignedValueId targetRow, AlignedValueId benchRow, double error)
    {
        const ValueId target = m_alignment.rows[targetRow].target;
        const ValueId bench = benchRow ? m_alignment.rows[benchRow].bench : ValueId();
        const double targetNorm = getNorm(*m_alignment.target, target);
        const double benchNorm = bench ? getNorm(*m_alignment.bench, bench) : 0;
        if (std::isnan(targetNorm) || std::isnan(benchNorm) || (bench && std::isnan(error)))
            return;
        // A tied parameter is recorded once for each of its modules.
        const Value &value = m_alignment.target->values[target];
        if (std::isfinite(targetNorm + benchNorm) && value.statistics[0] != value.statistics[1]
            && !m_added.emplace(value.shape, targetNorm, value.statistics[0], benchNorm).second)
            return;
        m_targetSquares += targetNorm * targetNorm;
        m_benchSquares += benchNorm * benchNorm;
        const double absoluteError = error > 0 ? error * std::max(targetNorm, benchNorm) : 0;
        m_errorSquares += absoluteError * absoluteError;
        if (!m_outcome.targetRow || absoluteError > m_maxAbsoluteError) {
            m_maxAbsoluteError = absoluteError;
            m_outcome.targetRow = targetRow;
            m_outcome.benchRow = benchRow;
        }
    }

    /// Appends the outcome to @p table, unless no tensor was added.
    void appendTo(OutcomeTable &table, double tolerance, bool isMeasured) &&
    {
        if (!m_outcome.targetRow)
            return;
        m_outcome.node
            = m_alignment.target->getName(m_alignment.pairs[m_alignment.rows[m_outcome.targetRow].pair].target);
        m_outcome.target = std::sqrt(m_targetSquares);
        m_outcome.isTargetNonFinite = std::isinf(m_outcome.target);
        m_outcome.tolerance = tolerance;
        if (m_outcome.benchRow) {
            m_outcome.benchNode
                = m_alignment.bench->getName(m_alignment.pairs[m_alignment.rows[m_outcome.benchRow].pair].bench);
            m_outcome.bench = std::sqrt(m_benchSquares);
            m_outcome.isBenchNonFinite = std::isinf(m_outcome.bench);
            m_outcome.isMeasured = isMeasured;
            m_outcome.relativeError = computeError();
        }
        table.outcomes.push_back(std::move(m_outcome));
    }

private:
    double computeError() const
    {
        if (m_outcome.isTargetNonFinite != m_outcome.isBenchNonFinite)
            return std::numeric_limits<double>::infinity();
        if (m_outcome.kind == OutcomeKind::GradientNorm)
            return computeRelativeDifference(m_outcome.target, m_outcome.bench);
        return m_errorSquares > 0 ? std::sqrt(m_errorSquares / std::max(m_targetSquares, m_benchSquares)) : 0;
    }

    const Alignment &m_alignment;
    Outcome m_outcome;
    std::set<std::tuple<ShapeId, double, double, double>> m_added;
    double m_targetSquares = 0;
    double m_benchSquares = 0;
    double m_errorSquares = 0;
    double m_maxAbsoluteError = 0;
};

ParameterOutcome compareParameter(const OutcomeInput &input, const ParameterRows &rows)
{
    const Alignment &alignment = input.alignment;
    ParameterOutcome parameter;
    parameter.name = rows.name;
    parameter.weightRow = rows.weight;
    parameter.gradientRow = rows.targetGradient ? rows.targetGradient : rows.benchGradient;
    parameter.dtype = alignment.getPrimaryValue(rows.weight ? rows.weight : parameter.gradientRow).dtype;
    if (rows.weight && alignment.rows[rows.weight].isPaired()) {
        parameter.weightError = static_cast<float>(computeRelativeError(input, rows.weight, rows.weight));
        const DType benchType = alignment.bench->values[alignment.rows[rows.weight].bench].dtype;
        if (getTraits(benchType).unitRoundoff > getTraits(parameter.dtype).unitRoundoff)
            parameter.dtype = benchType;
    }
    if (rows.targetGradient)
        parameter.targetGradientNorm
            = static_cast<float>(getNorm(*alignment.target, alignment.rows[rows.targetGradient].target));
    if (rows.benchGradient)
        parameter.benchGradientNorm
            = static_cast<float>(getNorm(*alignment.bench, alignment.rows[rows.benchGradient].bench));
    if (rows.targetGradient && rows.benchGradient)
        parameter.gradientError
            = static_cast<float>(computeRelativeError(input, rows.targetGradient, rows.benchGradient));
    return parameter;
}

/// If both runs have a backward pass and only one records parameter gradients, those were not compared.
void appendOneSidedGradients(const Alignment &alignment, std::span<const ParameterRows> parameters, OutcomeTable &table)
{
    Outcome outcome;
    outcome.kind = OutcomeKind::GradientNorm;
    for (const ParameterRows &rows : parameters) {
        if (rows.weight && alignment.rows[rows.weight].isPaired()) {
            outcome.targetRow = rows.targetGradient ? rows.targetGradient : outcome.targetRow;
            outcome.benchRow = rows.benchGradient ? rows.benchGradient : outcome.benchRow;
        }
    }
    if (!outcome.targetRow != !outcome.benchRow && haveBackwardPasses(alignment))
        table.outcomes.push_back(std::move(outcome));
}

} // namespace

bool haveBackwardPasses(const Alignment &alignment)
{
    return std::ranges::contains(alignment.target->nodes, Direction::Backward, &Node::direction)
        && std::ranges::contains(alignment.bench->nodes, Direction::Backward, &Node::direction);
}

void compareParameters(const OutcomeInput &input, std::span<const ParameterRows> parameters,
                       const OutcomeRanges &ranges, OutcomeTable &table)
{
    const Alignment &alignment = input.alignment;
    NormAccumulator gradients(alignment, OutcomeKind::GradientNorm);
    NormAccumulator weights(alignment, OutcomeKind::Weights);
    bool areWeightsMeasured = true;
    table.parameters.reserve(parameters.size());
    for (const ParameterRows &rows : parameters) {
        const ParameterOutcome &parameter = table.parameters.emplace_back(compareParameter(input, rows));
        if (rows.targetGradient && (rows.benchGradient || alignment.isSingleRun()))
            gradients.addTensor(rows.targetGradient, rows.benchGradient, parameter.gradientError);
        if (rows.weight && alignment.isSingleRun()) {
            weights.addTensor(rows.weight, {}, 0);
        } else if (rows.weight && alignment.rows[rows.weight].isPaired()) {
            weights.addTensor(rows.weight, rows.weight, parameter.weightError);
            areWeightsMeasured = areWeightsMeasured && input.measurements.measured(rows.weight);
        }
    }
    std::move(gradients).appendTo(table, ranges.gradientNorm, true);
    appendOneSidedGradients(alignment, parameters, table);
    std::move(weights).appendTo(table, ranges.weights, areWeightsMeasured);
    if (input.tensors && alignment.mode() == DumpMode::Tensor)
        parallelFor(table.parameters.size(), [&](std::size_t index) { sampleWeight(input, table.parameters[index]); });
}

double computeMedianGradientNormError(const OutcomeTable &table)
{
    std::vector<double> errors;
    for (const ParameterOutcome &parameter : table.parameters) {
        if (!std::isnan(parameter.gradientError) && parameter.targetGradientNorm + parameter.benchGradientNorm > 0)
            errors.push_back(computeRelativeDifference(parameter.targetGradientNorm, parameter.benchGradientNorm));
    }
    return computeMedian(std::move(errors));
}

double computeMedian(std::vector<double> numbers)
{
    std::erase_if(numbers, [](double number) { return std::isnan(number); });
    if (numbers.empty())
        return unknownNumber;
    const auto middle = numbers.begin() + (std::ssize(numbers) - 1) / 2;
    std::ranges::nth_element(numbers, middle);
    return *middle;
}

} // namespace driftscope
