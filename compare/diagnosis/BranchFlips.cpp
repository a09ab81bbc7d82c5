// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/BranchFlips.h"

#include "compare/diagnosis/Conditioning.h"
#include "compare/metrics/ValueReader.h"
#include "compare/operators/OperatorRegistry.h"

#include <algorithm>
#include <cmath>

namespace driftscope {

std::optional<IndexSetDifference> compareIndexSetsAt(const RuleInput &ruleInput, AlignedValueId row)
{
    const Alignment &alignment = ruleInput.alignment;
    const AlignedValueId scores = alignment.pairs[alignment.rows[row].pair].rows[0];
    if (!ruleInput.tensors || !ruleInput.measurements.measured(row) || !ruleInput.measurements.measured(scores))
        return std::nullopt;
    const auto openTarget = [&](AlignedValueId id) {
        return openValue(*alignment.target, alignment.rows[id].target, *ruleInput.tensors);
    };
    const auto openBench
        = [&](AlignedValueId id) { return openValue(*alignment.bench, alignment.rows[id].bench, *ruleInput.tensors); };
    try {
        return compareIndexSets(*openTarget(row), *openBench(row), openTarget(scores).get(), openBench(scores).get());
    } catch (const Error &) {
        return std::nullopt; // The metrics of the earlier read remain valid.
    }
}

OperandFlips estimateOperandFlips(const DiagnosisInput &input, const NormalizedRuns &normalization,
                                  const Estimation &estimation, AlignedNodeId pair)
{
    const IdRange<AlignedValueId> rows = input.alignment.pairs[pair].rows;
    const CallEstimate &call = estimation.calls[pair];
    const double operandError = call.inputError + normalization.values[rows[0]].roundoff;
    OperandFlips flips;
    double flipProbability = 0;
    for (const AlignedValueId operand : rows) {
        const NormalizedValue &value = normalization.values[operand];
        if (value.isProduced)
            continue;
        flips.hasPossiblyFlippedInput
            |= value.valueClass == ValueClass::Discrete && estimation.values[operand].carriedError > 0;
        if (value.valueClass != ValueClass::Continuous || (value.isMeasured && !value.differs()))
            continue;
        // Rounding to integers has a step at every whole number.
        const Magnitude magnitude = computeMagnitude(input, operand);
        flipProbability
            += std::max<double>(operandError, value.isMeasured ? 0 : call.ambientError) * std::max(1.0, magnitude.peak);
        flips.operandCount = std::max(flips.operandCount, magnitude.count);
    }
    if (flips.operandCount > 0)
        flips.flipError = computeFlipError(flipProbability, flips.operandCount, input.profile.constants);
    return flips;
}

bool isExplainedByFlips(const DiagnosisInput &input, const NormalizedRuns &normalization, const OperandFlips &flips,
                        AlignedValueId row)
{
    const Alignment &alignment = input.alignment;
    const NoiseConstants &constants = input.profile.constants;
    const AlignedNodeId pair = alignment.rows[row].pair;
    const AlignedNode &nodes = alignment.pairs[pair];
    if (input.isExact || normalization.calls[pair].argument
        || resolveOperator(*alignment.target, nodes.target).definition
            != resolveOperator(*alignment.bench, nodes.bench).definition)
        return false;

    if (input.getCategory(pair) == OperatorClass::IndexSelection) {
        // Two scores can change order only if they are closer than twice the largest difference between the runs'
        // scores.
        if (const std::optional<IndexSetDifference> sets = compareIndexSetsAt(input.ruleInput, row)) {
            const double maxScoreError = input.ruleInput.measurements.of(nodes.rows[0]).maxAbsoluteError;
            return sets->changedRowCount == 0 || sets->margin.value_or(0) <= 2 * maxScoreError
                || sets->relativeMargin.value_or(0)
                <= constants.safetyFactor * normalization.values[nodes.rows[0]].roundoff;
        }
    }

    const TensorMetrics *metrics = input.ruleInput.measurements.measured(row);
    if (metrics == nullptr || flips.flipError == 0)
        return flips.flipError > 0;
    return std::sqrt(static_cast<double>(metrics->differingCount)
                     / std::max(flips.operandCount, static_cast<double>(metrics->elementCount)))
        <= constants.safetyFactor * flips.flipError;
}

double computeFlipError(double error, double count, const NoiseConstants &constants)
{
    // About the share `error` of the results flips, and each flip is as large as an element.
    return error * count < constants.possibleFlipCount ? 0 : std::sqrt(std::min(std::max(error, 1 / count), 1.0));
}

bool isCastFromNoisyValue(const DiagnosisInput &input, const NormalizedRuns &normalization, AlignedValueId row)
{
    const AlignedValueId producer = input.getProducers(row)[0].row;
    return producer && normalization.values[row].valueClass == ValueClass::Discrete
        && normalization.values[producer].valueClass == ValueClass::Continuous
        && normalization.values[producer].differs();
}

} // namespace driftscope
