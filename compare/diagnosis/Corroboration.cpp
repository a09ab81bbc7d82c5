// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Corroboration.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace driftscope {
namespace {

constexpr std::size_t levelShiftCallCount = 32;
constexpr std::size_t maxLevelShiftDistance = 256;
constexpr int maxEnclosingDepth = 8;

/// Whether the call returns its first tensor unchanged on both sides, as dropout does outside training.
bool returnsFirstInput(const Alignment &alignment, AlignedValueId output)
{
    const AlignedValue &first = alignment.rows[alignment.pairs[alignment.rows[output].pair].rows[0]];
    const AlignedValue &result = alignment.rows[output];
    return first.isPaired()
        && alignment.target->values[first.target].statistics == alignment.target->values[result.target].statistics
        && alignment.bench->values[first.bench].statistics == alignment.bench->values[result.bench].statistics;
}

} // namespace

bool startsLevelShift(const DiagnosisInput &input, const Estimation &estimation, AlignedNodeId pair)
{
    const CallEstimate &call = estimation.calls[pair];
    const double minError = input.profile.constants.levelShiftFactor * call.ambientError;
    if (input.getDirection(pair) != Direction::Forward || std::isnan(call.outputError) || call.outputError < minError)
        return false;
    std::vector<float> errors;
    const std::size_t end = std::min(estimation.calls.size(), pair.index() + maxLevelShiftDistance);
    for (std::size_t index = pair.index(); index < end && errors.size() < levelShiftCallCount; ++index) {
        const AlignedNodeId later(index);
        if (!std::isnan(estimation.calls[later].outputError) && input.getDirection(later) == Direction::Forward)
            errors.push_back(estimation.calls[later].outputError);
    }
    if (errors.size() < levelShiftCallCount / 4)
        return false;
    const auto median = errors.begin() + std::ssize(errors) / 2;
    std::ranges::nth_element(errors, median);
    return *median > minError;
}

bool affectsResult(const DiagnosisInput &input, const NormalizedRuns &normalization, const Estimation &estimation,
                   AlignedValueId row)
{
    const AlignedNodeId pair = input.alignment.rows[row].pair;
    const AlignedValueId output = normalization.calls[pair].worstOutput;
    if (!output || input.isExact)
        return true;
    const NormalizedValue &result = normalization.values[output];
    if (result.isMeasured && !result.differs())
        return false;
    // An optimizer turns a gradient that is only rounding error, such as that of a key bias, into full-size updates.
    if (estimation.values[row].source == EstimateSource::WeightRange && normalization.relations[pair].followsUpdate) {
        return result.error > estimation.values[row].threshold / input.profile.constants.safetyFactor
            && result.error > input.profile.constants.safetyFactor * estimation.calls[pair].ambientError;
    }
    return true;
}

bool isArgumentConclusive(const DiagnosisInput &input, const NormalizedRuns &normalization, AlignedNodeId pair)
{
    const AlignedValueId argument = normalization.calls[pair].argument;
    const AlignedValueId output = normalization.calls[pair].worstOutput;
    if (!argument || !output || normalization.relations[pair].isIntermediate)
        return false;
    const ArgumentSignificance significance = normalization.values[argument].significance;
    const NormalizedValue &result = normalization.values[output];
    if (significance < (result.isMeasured ? ArgumentSignificance::Constant : ArgumentSignificance::Option)
        || !result.differs() || returnsFirstInput(input.alignment, output))
        return false;
    // An option can compensate for an operand in another form, as is_causal does for a mask.
    for (const AlignedValueId row : input.alignment.pairs[pair].rows) {
        if (significance == ArgumentSignificance::Option && !normalization.values[row].isProduced
            && normalization.values[row].significance == ArgumentSignificance::Suspect)
            return false;
        if (normalization.values[row].difference == DifferenceKind::Shape)
            return false;
    }
    return true;
}

bool isInsideComparedModule(const Alignment &alignment, const NormalizedRuns &normalization, AlignedNodeId pair)
{
    AlignedNodeId module = alignment.tree.parent(pair);
    for (int depth = 0; module && depth < maxEnclosingDepth; ++depth, module = alignment.tree.parent(module)) {
        std::size_t comparedCount = 0;
        std::size_t otherCount = 0;
        for (const AlignedValueId row : alignment.pairs[module].rows) {
            const NormalizedValue &value = normalization.values[row];
            if (value.isProduced && value.valueClass == ValueClass::Continuous && alignment.rows[row].isPaired())
                ++(value.isCompared() ? comparedCount : otherCount);
        }
        if (comparedCount > 0 && otherCount == 0)
            return true;
    }
    return false;
}

bool restoresOtherSide(const DiagnosisInput &input, const Estimation &estimation, AlignedValueId oneSidedRow,
                       AlignedValueId pairedRow)
{
    const Alignment &alignment = input.alignment;
    const AlignedValue &ids = alignment.rows[pairedRow];
    if (!ids.isPaired())
        return false;
    const Value &restored = alignment.getPrimaryValue(oneSidedRow);
    const Value &other = alignment.rows[oneSidedRow].target ? alignment.bench->values[ids.bench]
                                                            : alignment.target->values[ids.target];
    const double peak = std::max(std::abs(other.statistics[0]), std::abs(other.statistics[1]));
    const double tolerance = estimation.values[pairedRow].threshold;
    return std::abs(restored.statistics[0] - other.statistics[0]) <= tolerance * peak
        && std::abs(restored.statistics[1] - other.statistics[1]) <= tolerance * peak
        && std::abs(restored.statistics[3] - other.statistics[3]) <= tolerance * other.statistics[3];
}

} // namespace driftscope
