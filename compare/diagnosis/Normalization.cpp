// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Normalization.h"

#include "base/ParallelIds.h"
#include "compare/operators/OperatorRegistry.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <map>
#include <optional>

namespace driftscope {
namespace {

constexpr double maxNormalizedError = 2;
/// The share of the compared tensors from which a dtype counts as used throughout.
constexpr double minWorkingShare = 0.1;
constexpr double minMixedPrecisionShare = 0.25;

void setGain(NormalizedValue &value, double targetNorm, double benchNorm)
{
    const double gain = std::log(targetNorm / benchNorm);
    value.hasGain = std::isfinite(gain);
    value.gain = value.hasGain ? static_cast<float>(gain) : 0;
}

void normalizeStatistics(const Value &target, const Value &bench, double count, const StatisticGaps &gaps,
                         NormalizedValue &value)
{
    // Norm and Mean are float32 sums, in another order on each device, and rounded to the tensor's dtype.
    const double singleRoundoff = getTraits(DType::Float32).unitRoundoff;
    const double resolution = 2 * value.roundoff + singleRoundoff * (4 + std::sqrt(count) + count / 1024);
    const double benchNorm = bench.getStatistic(Statistic::Norm);
    const double meanShare = std::abs(bench.getStatistic(Statistic::Mean)) * std::sqrt(count) / benchNorm;
    value.error = static_cast<float>(std::max(
        {gaps.extremes, gaps.norm - resolution, gaps.mean - resolution * std::fmin(meanShare, 1) - singleRoundoff}));
    value.gainResolution = static_cast<float>(resolution);
    if (!holdsMaskFill(target) && !holdsMaskFill(bench))
        setGain(value, target.getStatistic(Statistic::Norm), benchNorm);
}

void findWorkingPrecision(NormalizedRuns &result)
{
    std::map<float, std::size_t> countsByRoundoff;
    std::size_t count = 0;
    std::size_t mismatchCount = 0;
    for (const NormalizedValue &value : result.values) {
        if (value.valueClass == ValueClass::Continuous && value.isCompared()) {
            ++countsByRoundoff[value.roundoff];
            ++count;
            mismatchCount += value.hasDTypeMismatch ? 1 : 0;
        }
    }
    result.workingRoundoff = getTraits(DType::Float32).unitRoundoff;
    for (const auto &[roundoff, useCount] : countsByRoundoff) {
        if (static_cast<double>(useCount) > minWorkingShare * static_cast<double>(count))
            result.workingRoundoff = roundoff;
    }
    result.hasMixedPrecision = static_cast<double>(mismatchCount) > minMixedPrecisionShare * static_cast<double>(count);
}

bool isAuxiliaryOutputRow(const Alignment &alignment, AlignedValueId row)
{
    const Dump &dump = alignment.getPrimaryDump(row);
    const Value &value = alignment.getPrimaryValue(row);
    const std::string_view slot = dump.strings[value.slot];
    std::size_t index = 0;
    std::from_chars(slot.data(), slot.data() + slot.size(), index);
    if (index == 0 || dump.nodes[value.node].direction != Direction::Forward)
        return false;
    const ResolvedOperator resolved = resolveOperator(dump, value.node);
    return resolved && resolved.definition->isAuxiliaryOutput(index);
}

/// The importer marks a buffer from its call stack, which only one of the dumps may have.
bool isMarkedUnwritten(const Alignment &alignment, AlignedValueId row)
{
    const ValueId bench = alignment.rows[row].bench;
    return alignment.getPrimaryValue(row).isUnwritten || (bench && alignment.bench->values[bench].isUnwritten);
}

void markUnreliableRows(const DiagnosisInput &input, AlignedNodeId pair, NormalizedRuns &result)
{
    const Alignment &alignment = input.alignment;
    const Node &node = alignment.getPrimaryNode(pair);
    const OperatorTraits &traits = input.flow.getTraits(pair);
    const bool isBackwardApi = node.kind == NodeKind::Api && node.direction == Direction::Backward;
    bool readsUninitialized = traits.type == OperatorClass::Allocate;
    bool mayTakeOtherRoute = result.hasMixedPrecision || alignment.target->framework != alignment.bench->framework;
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        NormalizedValue &value = result.values[row];
        mayTakeOtherRoute |= value.hasDTypeMismatch;
        if (value.valueClass == ValueClass::NonTensor || value.difference == DifferenceKind::Identical)
            continue;
        // A buffer with equal contents on both sides, such as a zeroed cache, is initialized.
        if (input.flow.isUnwritten(row)
            && (!value.isProduced || readsUninitialized || isMarkedUnwritten(alignment, row)
                || input.flow.isContainer(pair))) {
            value.unreliability = Unreliability::Uninitialized;
            readsUninitialized = true;
        } else if (isBackwardApi && value.isProduced
                   && (value.difference == DifferenceKind::Shape
                       || (mayTakeOtherRoute && traits.type == OperatorClass::DataMovement))) {
            value.unreliability = Unreliability::OtherAutogradStep;
        } else if (value.isProduced && value.differs() && isAuxiliaryOutputRow(alignment, row)) {
            value.unreliability = Unreliability::AuxiliaryOutput;
        }
    }
    // An in-place call is hashed in the background, sometimes after it has overwritten its input.
    if (traits.isInPlace && alignment.mode() == DumpMode::Checksum) {
        for (const AlignedValueId row : alignment.pairs[pair].rows) {
            NormalizedValue &value = result.values[row];
            if (!value.isProduced && value.difference == DifferenceKind::Numeric && value.error == 0)
                value.unreliability = Unreliability::Uninitialized;
        }
    }
}

AlignedValueId findWorstOutput(const Alignment &alignment, const NormalizedRuns &normalization, AlignedNodeId pair)
{
    AlignedValueId worst;
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        const NormalizedValue &value = normalization.values[row];
        if (value.isProduced && value.valueClass != ValueClass::NonTensor && value.isCompared()
            && (!worst || value.error > normalization.values[worst].error
                || value.difference > normalization.values[worst].difference))
            worst = row;
    }
    return worst;
}

bool isArgumentDifference(DifferenceKind difference)
{
    return difference == DifferenceKind::Plain || difference == DifferenceKind::Unknown;
}

/// @p returnedNumbers holds the differing numbers that earlier calls returned, by the target's value.
void compareArguments(const DiagnosisInput &input, AlignedNodeId pair,
                      std::map<double, AlignedValueId> &returnedNumbers, NormalizedRuns &result)
{
    const Alignment &alignment = input.alignment;
    NormalizedCall &call = result.calls[pair];
    if (!alignment.pairs[pair].isPaired()) {
        call.argument = findSiblingOutlier(alignment, result.relations, pair);
        return;
    }
    std::optional<PairedArguments> arguments;
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        NormalizedValue &value = result.values[row];
        if (!isArgumentDifference(value.difference))
            continue;
        const Value &recorded = alignment.getPrimaryValue(row);
        const bool isNumeric = value.difference == DifferenceKind::Plain && !recorded.isTensor()
            && recorded.statistic(Statistic::Max) && !std::isnan(recorded.statistics[0]);
        if (value.isProduced) {
            if (isNumeric && alignment.getPrimaryNode(pair).kind == NodeKind::Api)
                returnedNumbers[recorded.statistics[0]] = row;
            continue;
        }
        if (value.difference == DifferenceKind::Unknown && alignment.rows[row].isPaired()) {
            if (value.hasDTypeMismatch && value.valueClass == ValueClass::Continuous && !value.isCompared()
                && isInexact(alignment.target->values[alignment.rows[row].target].dtype)
                    != isInexact(alignment.bench->values[alignment.rows[row].bench].dtype))
                value.significance = ArgumentSignificance::Suspect;
        } else if (isNumeric && returnedNumbers.contains(recorded.statistics[0])) {
            value.significance = ArgumentSignificance::Computed;
            call.argumentProducer = returnedNumbers[recorded.statistics[0]];
        } else if (recorded.role != ValueRole::Parameter && input.getDirection(pair) == Direction::Forward) {
            value.significance = classifyArgument(input, row, arguments);
        }
        if (value.significance
            > (call.argument ? result.values[call.argument].significance : ArgumentSignificance::Computed))
            call.argument = row;
    }
}

} // namespace

NormalizedValue normalizeValue(const Alignment &alignment, const Measurements &measurements,
                               const RowDifference &difference, AlignedValueId row)
{
    const AlignedValue &ids = alignment.rows[row];
    const Value &target = alignment.getPrimaryValue(row);
    const Value &bench = ids.bench ? alignment.bench->values[ids.bench] : target;
    NormalizedValue value;
    value.difference = difference.differenceKind;
    value.isProduced = isProduced(target.role);
    value.isMeasured = difference.isMeasured;
    if (!target.isTensor() || !bench.isTensor()) {
        if (value.differs()) {
            const double size = std::max(std::abs(target.statistics[0]), std::abs(bench.statistics[0]));
            value.error = static_cast<float>(std::fmin(std::abs(target.statistics[0] - bench.statistics[0]) / size, 1));
        }
        return value;
    }
    value.roundoff
        = static_cast<float>(std::max(getTraits(target.dtype).unitRoundoff, getTraits(bench.dtype).unitRoundoff));
    value.valueClass = value.roundoff > 0 ? ValueClass::Continuous : ValueClass::Discrete;
    value.hasDTypeMismatch = target.dtype != bench.dtype;
    if (value.roundoff > 0 && (target.dtype == DType::Bool || bench.dtype == DType::Bool) && value.differs())
        value.difference = DifferenceKind::Unknown;

    if (value.difference == DifferenceKind::NonFinite) {
        value.error = 1;
    } else if (value.difference == DifferenceKind::Identical) {
        value.hasGain = true;
    } else if (value.difference == DifferenceKind::Numeric) {
        value.error = static_cast<float>(difference.error);
        if (const TensorMetrics *metrics = measurements.measured(row)) {
            if (!difference.excludesPadding)
                setGain(value, std::sqrt(metrics->live.targetSquares), std::sqrt(metrics->live.benchSquares));
        } else if (value.valueClass == ValueClass::Continuous) {
            const auto count = static_cast<double>(alignment.target->getShape(ids.target).elementCount);
            normalizeStatistics(target, bench, count, difference.gaps, value);
        }
        value.error = static_cast<float>(std::fmin(value.error, maxNormalizedError));
    }
    return value;
}

NormalizedRuns normalizeValues(const DiagnosisInput &input)
{
    const Alignment &alignment = input.alignment;
    NormalizedRuns result;
    const auto normalizeRow = [&](AlignedValueId row) {
        result.values[row]
            = normalizeValue(alignment, input.ruleInput.measurements, input.builder.difference(row), row);
    };
    parallelInvoke({[&] { result.relations = findCallRelations(input); },
                    [&] {
                        result.values.resize(alignment.rows.size());
                        result.calls.resize(alignment.pairs.size());
                        parallelForIds(alignment.rows.ids(), input.task, normalizeRow);
                        findWorkingPrecision(result);
                    }});

    const auto compareAllArguments = [&] {
        std::map<double, AlignedValueId> returnedNumbers;
        const auto mayDiffer = [&](AlignedNodeId pair) {
            for (const AlignedValueId row : alignment.pairs[pair].rows) {
                if (isArgumentDifference(result.values[row].difference))
                    return true;
            }
            return !alignment.pairs[pair].isPaired();
        };
        for (const AlignedNodeId pair : parallelFilterIds(alignment.pairs.ids(), mayDiffer)) {
            input.task.throwIfCancelled();
            compareArguments(input, pair, returnedNumbers, result);
        }
    };
    const auto examineResults = [&](AlignedNodeId pair) {
        markUnreliableRows(input, pair, result);
        result.calls[pair].worstOutput = findWorstOutput(alignment, result, pair);
    };
    // The two write different fields.
    parallelInvoke({compareAllArguments, [&] { parallelForIds(alignment.pairs.ids(), input.task, examineResults); }});
    return result;
}

} // namespace driftscope
