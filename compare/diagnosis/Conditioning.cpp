// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Conditioning.h"

#include "compare/diagnosis/ErrorSources.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

namespace driftscope {
namespace {

double getFiniteStatistic(const Value &value, Statistic which)
{
    const double number = value.getStatistic(which);
    return std::isfinite(number) ? number : 0;
}

Magnitude readMagnitude(const Dump &dump, ValueId id)
{
    const Value &value = dump.values[id];
    const Shape &shape = dump.getShape(id);
    Magnitude magnitude;
    magnitude.count = std::max(1.0, static_cast<double>(shape.elementCount));
    magnitude.rank = shape.dimensions.size();
    if (magnitude.rank > 0) {
        magnitude.firstDimension = std::max(1.0, static_cast<double>(shape.dimensions.front()));
        magnitude.lastDimension = std::max(1.0, static_cast<double>(shape.dimensions.back()));
    }
    const double maximum = getFiniteStatistic(value, Statistic::Max);
    if (holdsMaskFill(value)) {
        magnitude.peak = isMaskFill(maximum) ? 0 : std::abs(maximum);
        magnitude.minimum = -magnitude.peak;
    } else {
        magnitude.minimum = getFiniteStatistic(value, Statistic::Min);
        magnitude.peak = std::max(std::abs(maximum), std::abs(magnitude.minimum));
        magnitude.mean = getFiniteStatistic(value, Statistic::Mean);
        magnitude.rootMeanSquare = std::abs(getFiniteStatistic(value, Statistic::Norm)) / std::sqrt(magnitude.count);
    }
    if (magnitude.rootMeanSquare == 0) // Without a Norm, the peak is taken to be three standard deviations.
        magnitude.rootMeanSquare = magnitude.peak / std::min(3.0, std::sqrt(magnitude.count));
    return magnitude;
}

/// At least 1, and finite.
double computeShrinkage(double expectedSize, double actualSize)
{
    return expectedSize > actualSize ? expectedSize / std::max(actualSize, expectedSize * 1e-12) : 1;
}

double getMaxRootMeanSquare(std::span<const Magnitude> tensors)
{
    double size = 0;
    for (const Magnitude &tensor : tensors)
        size = std::max(size, tensor.rootMeanSquare);
    return size;
}

/// The size of the logits that dominate a softmax, which turns their absolute error into a relative one.
double computeLogitScale(const CallMagnitudes &call)
{
    const Magnitude &first = call.inputs.front();
    if (call.traits.type != OperatorClass::Attention)
        return std::max(1.0, std::sqrt(first.rootMeanSquare * first.peak));
    return call.inputs.size() < 3 ? 1 : std::max(1.0, first.rootMeanSquare * call.inputs[1].rootMeanSquare);
}

Conditioning conditionContraction(const CallMagnitudes &call, const Magnitude &output)
{
    const auto factors = std::span(call.inputs).subspan(call.traits.hasLeadingBias && call.inputs.size() > 2 ? 1 : 0);
    if (factors.size() < 2)
        return {.termCount = factors[0].lastDimension};
    const double termCount = call.traits.isConvolution && factors[1].rank > 2
        ? factors[1].count / factors[1].firstDimension
        : factors[0].lastDimension;
    const double expectedSize = std::sqrt(termCount) * factors[0].rootMeanSquare * factors[1].rootMeanSquare;
    return {.cancellation = computeShrinkage(expectedSize, output.rootMeanSquare), .termCount = termCount};
}

Conditioning conditionSum(const CallMagnitudes &call, const Magnitude &output)
{
    const Magnitude &terms = call.inputs.front();
    const double termCount
        = terms.count == output.count ? terms.lastDimension : std::max(terms.count / output.count, 1.0);
    const double scale = call.traits.type == OperatorClass::Sum ? std::sqrt(termCount) : 1 / std::sqrt(termCount);
    return {.cancellation = computeShrinkage(terms.rootMeanSquare * scale, output.rootMeanSquare),
            .termCount = termCount};
}

Conditioning conditionNormalization(const CallMagnitudes &call, const Magnitude &output, double maxConditionNumber)
{
    const Magnitude &data = call.inputs.front();
    const double deviation
        = std::sqrt(std::max(data.rootMeanSquare * data.rootMeanSquare - data.mean * data.mean, 0.0));
    const double meanRemoval
        = std::min(computeShrinkage(data.rootMeanSquare, deviation), maxConditionNumber * maxConditionNumber);
    const bool isBatchNorm = call.inputs.size() > 3;
    // A weight that suppresses the largest channels leaves the error of all the others.
    const double weight = isBatchNorm ? 1 : getMaxRootMeanSquare(std::span(call.inputs).subspan(1));
    return {.cancellation = meanRemoval * std::min(computeShrinkage(weight, output.rootMeanSquare), maxConditionNumber),
            .termCount = isBatchNorm ? data.count / call.inputs[1].count : data.lastDimension};
}

/// For an operator that is steep near zero, where the relative error of the operand describes its large elements.
double computeSteepness(const Magnitude &operand, double maxConditionNumber)
{
    return std::min(std::sqrt(computeShrinkage(operand.rootMeanSquare, operand.minimum)), maxConditionNumber);
}

using InputGroup = CallMagnitudes::InputGroup;

void groupInputs(CallMagnitudes &call)
{
    std::vector<InputGroup> &groups = call.inputGroups;
    groups.clear();
    for (const Magnitude &input : call.inputs) {
        const double size = input.rootMeanSquare > 0 ? input.rootMeanSquare : std::numeric_limits<double>::infinity();
        groups.push_back({input.count, size, input.isWeight});
    }
    std::ranges::sort(groups, {}, &InputGroup::count);
    std::size_t groupCount = 0;
    for (const InputGroup input : groups) {
        if (groupCount == 0 || groups[groupCount - 1].count != input.count)
            groups[groupCount++] = input;
        InputGroup &group = groups[groupCount - 1];
        group.minRootMeanSquare = std::min(group.minRootMeanSquare, input.minRootMeanSquare);
        group.hasOnlyWeights &= input.hasOnlyWeights;
    }
    groups.resize(groupCount);
}

InputGroup findInputGroup(const CallMagnitudes &call, double count)
{
    const auto group = std::ranges::lower_bound(call.inputGroups, count, {}, &InputGroup::count);
    return group != call.inputGroups.end() && group->count == count
        ? *group
        : InputGroup{count, std::numeric_limits<double>::infinity(), true};
}

/// The norm that a gradient would have if its terms did not cancel; 0 if it is no sum.
double computeUncancelledNorm(const CallMagnitudes &call, const Magnitude &output)
{
    using enum OperatorClass;
    const Magnitude &gradient = call.gradients.front();
    const OperatorClass category = call.traits.type;
    if (category == Softmax && !call.outputs.empty())
        return gradient.getNorm() * std::min(1.0, call.outputs.front().rootMeanSquare);
    const bool isSmaller = output.count < gradient.count;
    if (category == Add || category == DataMovement || category == Lookup || category == Collective)
        return isSmaller ? gradient.getNorm() : 0;
    const bool mixesElements = category == Contraction || category == Normalization || category == Attention
        || category == Unknown || category == Composite || category == Recurrent;
    const bool isSteep = category == Power || category == Exponential || category == Root || category == Divide;
    if (!mixesElements && !isSteep && !isSmaller)
        return 0;
    const bool isBias = output.rank < 2 && category != Multiply && !isSteep;
    if (isBias || call.outputs.empty())
        return gradient.getNorm();
    // If a relative change of the input x changes the output y as much, the Jacobian's norm is ‖y‖ / rms(x).
    const double operandSize = findInputGroup(call, output.count).minRootMeanSquare;
    return std::max(0.0, gradient.rootMeanSquare * call.outputs.front().getNorm() / operandSize);
}

Conditioning computeForwardConditioning(const CallMagnitudes &call, const Magnitude &output, double maxConditionNumber)
{
    using enum OperatorClass;
    if (call.inputs.empty())
        return {};
    const Magnitude &first = call.inputs.front();
    const double shrinkage = computeShrinkage(call.maxInputRootMeanSquare, output.rootMeanSquare);
    switch (call.traits.type) {
    case Add:
    case Collective:
        return {.cancellation = shrinkage};
    case Multiply: {
        const double expectedSize = call.inputs.size() == 2 ? first.rootMeanSquare * call.inputs[1].rootMeanSquare : 0;
        return {.cancellation = std::min(computeShrinkage(expectedSize, output.rootMeanSquare), maxConditionNumber)};
    }
    case Divide:
        return {.sensitivity = call.inputs.size() > 1 ? computeSteepness(call.inputs.back(), maxConditionNumber) : 1};
    case Root:
        return {.sensitivity = computeSteepness(first, maxConditionNumber)};
    case Power:
        return {.sensitivity = 2};
    case Exponential:
    case Periodic:
        return {.sensitivity = std::max(1.0, first.peak)};
    case Contraction:
        return conditionContraction(call, output);
    case Sum:
    case Average:
        return conditionSum(call, output);
    case NormReduction: // A sum of positive terms has a rounding bias, which grows linearly with its length.
        return {.termCount = first.count / output.count * std::max(1.0, first.count / output.count / 1e4)};
    case Softmax:
    case Attention:
        return {.sensitivity = computeLogitScale(call), .termCount = first.lastDimension};
    case Normalization:
        return conditionNormalization(call, output, maxConditionNumber);
    case Loss:
        return {.cancellation = computeShrinkage(std::sqrt(first.rootMeanSquare * first.peak), output.rootMeanSquare),
                .termCount = first.count};
    case DataMovement:
    case Lookup:
    case PiecewiseLinear:
    case IndexSelection:
    case Activation:
        return {.cancellation = std::min(shrinkage, maxConditionNumber)};
    default:
        return {.cancellation = std::min(shrinkage, maxConditionNumber), .termCount = first.lastDimension};
    }
}

Conditioning computeBackwardConditioning(const CallMagnitudes &call, const Magnitude &output, double maxConditionNumber)
{
    using enum OperatorClass;
    if (call.gradients.empty())
        return {.cancellation = maxConditionNumber};
    const Magnitude &gradient = call.gradients.front();
    const OperatorClass category = call.traits.type;
    const bool changesWidth = category == Contraction || category == Attention || category == Unknown;
    Conditioning conditioning;
    conditioning.isReduced = changesWidth ? !call.inputs.empty() && findInputGroup(call, output.count).hasOnlyWeights
                                          : output.count < gradient.count;
    conditioning.cancellation = computeShrinkage(computeUncancelledNorm(call, output), output.getNorm());
    conditioning.termCount = std::max(gradient.count / output.count, 1.0) * gradient.lastDimension;
    if (!call.inputs.empty() && (category == Softmax || category == Loss || category == Attention))
        conditioning.sensitivity = computeLogitScale(call);
    return conditioning;
}

} // namespace

double Magnitude::getNorm() const
{
    return rootMeanSquare * std::sqrt(count);
}

double Magnitude::getEffectiveCount() const
{
    return peak > 0 ? std::max(1.0, count * (rootMeanSquare / peak) * (rootMeanSquare / peak)) : 1;
}

Magnitude computeMagnitude(const DiagnosisInput &input, AlignedValueId row)
{
    const Alignment &alignment = input.alignment;
    const AlignedValue &ids = alignment.rows[row];
    Magnitude magnitude = ids.bench ? readMagnitude(*alignment.bench, ids.bench) : Magnitude();
    if (magnitude.peak == 0
        && ids.target) // A sum that cancels exactly on the bench has the target's residue as its size.
        magnitude = readMagnitude(*alignment.target, ids.target);
    magnitude.isWeight = input.flow.isWeight(row);
    return magnitude;
}

void CallConditioner::readCall(AlignedNodeId pair)
{
    const auto collectMagnitudes = [&](IdRange<AlignedValueId> rows, bool isProduced, std::vector<Magnitude> &result) {
        result.clear();
        for (const AlignedValueId row : rows) {
            const NormalizedValue &value = m_normalization.values[row];
            if (value.valueClass == ValueClass::Continuous && value.isProduced == isProduced)
                result.push_back(computeMagnitude(m_input, row));
        }
    };
    m_pair = pair;
    m_call.traits = m_input.flow.getTraits(pair);
    const IdRange<AlignedValueId> arguments = getArgumentRows(m_input, m_normalization, pair);
    if (m_input.getDirection(pair) == Direction::Forward) {
        collectMagnitudes(arguments, false, m_call.inputs);
        m_call.maxInputRootMeanSquare = getMaxRootMeanSquare(m_call.inputs);
        return;
    }
    collectMagnitudes(arguments, false, m_call.gradients);
    collectMagnitudes(getForwardRows(m_input, m_normalization, pair), false, m_call.inputs);
    collectMagnitudes(getForwardRows(m_input, m_normalization, pair), true, m_call.outputs);
    groupInputs(m_call);
}

Conditioning CallConditioner::computeConditioning(AlignedValueId row)
{
    if (const AlignedNodeId pair = m_input.alignment.rows[row].pair; pair != m_pair)
        readCall(pair);
    const Magnitude output = computeMagnitude(m_input, row);
    const double maxConditionNumber = m_input.profile.constants.maxConditionNumber;
    return m_input.getDirection(m_pair) == Direction::Forward
        ? computeForwardConditioning(m_call, output, maxConditionNumber)
        : computeBackwardConditioning(m_call, output, maxConditionNumber);
}

} // namespace driftscope
