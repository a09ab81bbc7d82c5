// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/ErrorSources.h"

#include <cmath>
#include <limits>

namespace driftscope {

ErrorSources collectProducers(const DiagnosisInput &input, const Estimation &estimation, AlignedValueId row)
{
    ErrorSources sources;
    for (const ProducerEdge &edge : input.getProducers(row)) {
        if (!edge.row)
            continue;
        const ValueEstimate &producer = estimation.values[edge.row];
        sources.includeError(producer.carriedError, producer.carriedGain);
        sources.includeOneSidedCalls(producer);
    }
    return sources;
}

ErrorSources collectOperands(const DiagnosisInput &input, const NormalizedRuns &normalization,
                             const Estimation &estimation, AlignedNodeId pair)
{
    const bool isForward = input.getDirection(pair) == Direction::Forward;
    ErrorSources operands;
    double gainSum = 0;
    double minGradientGain = std::numeric_limits<double>::infinity();
    double maxGradientGain = -minGradientGain;
    const auto includeRow = [&](AlignedValueId row, bool isGradient) {
        const NormalizedValue &value = normalization.values[row];
        const ValueEstimate &estimate = estimation.values[row];
        if (value.valueClass == ValueClass::Discrete) {
            operands.allowance = std::max(operands.allowance, 2.0 * estimate.carriedError);
            return;
        }
        // The backward record of a module follows the gradients of its parameters, so it has no estimate yet.
        const bool isLater = input.alignment.rows[row].pair > pair;
        operands.error = std::max<double>(operands.error, isLater ? value.error : estimate.carriedError);
        const double gain = isLater ? value.gain : estimate.carriedGain;
        if (isGradient && value.valueClass == ValueClass::Continuous) {
            minGradientGain = std::min(minGradientGain, gain - value.gainResolution);
            maxGradientGain = std::max(maxGradientGain, gain + value.gainResolution);
        } else if (!value.isProduced) {
            gainSum += std::abs(gain);
        }
        if (!value.isCompared())
            operands.includeOneSidedCalls(estimate);
    };
    for (const AlignedValueId row : getArgumentRows(input, normalization, pair)) {
        if (!normalization.values[row].isProduced)
            includeRow(row, !isForward);
    }
    for (const AlignedValueId row : getForwardRows(input, normalization, pair))
        includeRow(row, false);
    const OperatorClass category = input.getCategory(pair);
    const double degree = category == OperatorClass::Power || category == OperatorClass::Root ? 3 : 1;
    const bool hasGradient = minGradientGain <= maxGradientGain;
    operands.minGain = (hasGradient ? minGradientGain : 0) - degree * gainSum;
    operands.maxGain = (hasGradient ? maxGradientGain : 0) + degree * gainSum;
    return operands;
}

IdRange<AlignedValueId> getArgumentRows(const DiagnosisInput &input, const NormalizedRuns &normalization,
                                        AlignedNodeId pair)
{
    const AlignedNodeId forward = normalization.relations[pair].forward;
    const bool isGradient = input.getDirection(pair) == Direction::Gradient;
    const AlignedNodeId backward = isGradient && forward ? normalization.relations[forward].backward : AlignedNodeId();
    return input.alignment.pairs[backward ? backward : pair].rows;
}

IdRange<AlignedValueId> getForwardRows(const DiagnosisInput &input, const NormalizedRuns &normalization,
                                       AlignedNodeId pair)
{
    const AlignedNodeId forward = normalization.relations[pair].forward;
    return forward ? input.alignment.pairs[forward].rows : IdRange<AlignedValueId>();
}

} // namespace driftscope
