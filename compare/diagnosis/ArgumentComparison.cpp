// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/ArgumentComparison.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace driftscope {
namespace {

bool isInertArgument(const DiagnosisInput &input, AlignedValueId row)
{
    const Dump &dump = input.alignment.getPrimaryDump(row);
    const Value &value = input.alignment.getPrimaryValue(row);
    // A dtype argument shows as the dtype of the result.
    return value.kind == ValueKind::Device || value.kind == ValueKind::ProcessGroup
        || value.kind == ValueKind::DTypeName || input.profile.inertParameters.contains(dump.strings[value.slot]);
}

bool isNumber(const Value &value)
{
    return value.kind == ValueKind::Real || value.kind == ValueKind::Integer;
}

/// -1 and 3 denote the same axis of a four-dimensional tensor.
bool denoteSameAxis(const Alignment &alignment, AlignedNodeId pair, double target, double bench)
{
    const AlignedValueId first = alignment.pairs[pair].rows[0];
    const auto rank = alignment.getPrimaryDump(first).getShape(alignment.getPrimaryValueId(first)).dimensions.size();
    return (target < 0) != (bench < 0) && std::abs(target - bench) == static_cast<double>(rank);
}

ArgumentSignificance classifyReals(const DiagnosisInput &input, double target, double bench)
{
    if (target == bench || (isMaskFill(target) && isMaskFill(bench)))
        return ArgumentSignificance::None;
    const double difference = std::abs(target - bench) / std::max(std::abs(target), std::abs(bench));
    const double singleRoundoff = getTraits(DType::Float32).unitRoundoff;
    if (!input.isExact && difference <= 2 * singleRoundoff)
        return ArgumentSignificance::None;
    // item() returns a float32 value, which a decimal literal seldom is.
    const auto isFloat32 = [](double number) { return static_cast<double>(static_cast<float>(number)) == number; };
    const bool isWithinNoise
        = difference < input.profile.getRange(getTraits(DType::Float16).unitRoundoff).externalInput;
    return isFloat32(target) && isFloat32(bench) && isWithinNoise ? ArgumentSignificance::Computed
                                                                  : ArgumentSignificance::Constant;
}

/// For an argument that only one side passes to an operator that both sides call.
ArgumentSignificance compareWithDefault(const DiagnosisInput &input, AlignedValueId row, const Argument &recorded,
                                        const Argument &omitted)
{
    if (omitted.source != ArgumentSource::Default || input.alignment.getPrimaryValue(row).isTensor())
        return ArgumentSignificance::Suspect;
    if (recorded.formatValue() == omitted.formatValue())
        return ArgumentSignificance::None;
    const std::optional<double> number = recorded.getReal();
    const std::optional<double> defaultNumber = omitted.getReal();
    if (!number || !defaultNumber)
        return ArgumentSignificance::Suspect;
    if (input.alignment.getPrimaryValue(row).kind == ValueKind::Real)
        return classifyReals(input, *number, *defaultNumber);
    return *number == *defaultNumber
            || denoteSameAxis(input.alignment, input.alignment.rows[row].pair, *number, *defaultNumber)
        ? ArgumentSignificance::None
        : ArgumentSignificance::Suspect;
}

} // namespace

ArgumentSignificance classifyArgument(const DiagnosisInput &input, AlignedValueId row,
                                      std::optional<PairedArguments> &arguments)
{
    using enum ArgumentSignificance;
    const Alignment &alignment = input.alignment;
    const AlignedValue &values = alignment.rows[row];
    if (values.isCovered || values.tokenScope == TokenScope::Incomparable || isInertArgument(input, row)
        || (!values.isPaired() && alignment.getPrimaryValue(row).kind == ValueKind::Null))
        return None;

    const AlignedNode &nodes = alignment.pairs[values.pair];
    if (!arguments)
        arguments = {BoundArguments(*alignment.target, nodes.target), BoundArguments(*alignment.bench, nodes.bench)};
    const auto &[targetArguments, benchArguments] = *arguments;
    const BoundArguments &primaryArguments = values.target ? targetArguments : benchArguments;
    const Argument *argument = primaryArguments.findArgument(alignment.getPrimaryValueId(row));
    if (argument != nullptr && input.profile.inertParameters.contains(argument->name))
        return None;

    const Node &targetCall = alignment.target->nodes[nodes.target];
    const ResolvedOperator &resolved = targetArguments.getOperator();
    const bool isSameOperator = targetCall.kind == NodeKind::Api
        && alignment.target->framework == alignment.bench->framework
        && resolved.definition == benchArguments.getOperator().definition
        && (resolved
            || alignment.target->strings[targetCall.operation]
                == alignment.bench->strings[alignment.bench->nodes[nodes.bench].operation]);
    if (!values.isPaired()) {
        // An unfused form, or a call without a paged cache, has no counterpart of such a tensor. An attention's
        // mask has one, which could not be compared.
        const bool isAttention = resolved.getCategory() == OperatorClass::Attention
            || benchArguments.getOperator().getCategory() == OperatorClass::Attention;
        const bool isPaged = targetArguments["block_table"].hasValue() || benchArguments["block_table"].hasValue();
        if (!isSameOperator && alignment.getPrimaryValue(row).isTensor()
            && (isPaged || (nodes.reason == PairReason::Decomposed && !isAttention)))
            return None;
        if (!isSameOperator || argument == nullptr || argument->name.empty())
            return Suspect;
        return compareWithDefault(input, row, *argument,
                                  (values.target ? benchArguments : targetArguments)[argument->name]);
    }

    const Value &target = alignment.target->values[values.target];
    const Value &bench = alignment.bench->values[values.bench];
    const OperatorClass category = input.getCategory(values.pair);
    // The alignment derives the canonical keywords of fused operators, which mean the same on both sides.
    const bool isCanonical = !targetCall.values.contains(values.target)
        || !alignment.bench->nodes[nodes.bench].values.contains(values.bench);
    const bool isConclusive = (isSameOperator || isCanonical) && category != OperatorClass::Collective
        && category != OperatorClass::Receive;
    if (isNumber(target) && isNumber(bench)) {
        // A canonical scale can be derived from a tensor, which has rounded it.
        if (isCanonical
            && std::abs(target.statistics[0] - bench.statistics[0])
                <= 2 * getTraits(DType::BFloat16).unitRoundoff * std::abs(bench.statistics[0]))
            return Computed;
        if (target.kind == ValueKind::Real || bench.kind == ValueKind::Real)
            return std::min(classifyReals(input, target.statistics[0], bench.statistics[0]),
                            isConclusive ? Constant : Suspect);
        if (denoteSameAxis(alignment, values.pair, target.statistics[0], bench.statistics[0]))
            return None;
    }
    return isConclusive && target.kind == bench.kind && category != OperatorClass::DataMovement
            && (isCanonical || !resolved.hasFlag(OperatorFlag::Fused))
        ? Option
        : Suspect;
}

AlignedValueId findSiblingOutlier(const Alignment &alignment, const Table<AlignedNodeId, CallRelations> &relations,
                                  AlignedNodeId pair)
{
    const AlignedNodeId first = relations[pair].previousSibling;
    const AlignedNodeId second = first ? relations[first].previousSibling : AlignedNodeId();
    const AlignedNodeId third = second ? relations[second].previousSibling : AlignedNodeId();
    if (!third)
        return {};
    const IdRange<AlignedValueId> rows = alignment.pairs[pair].rows;
    for (std::size_t offset = 0; offset < rows.count; ++offset) {
        const Value &value = alignment.getPrimaryValue(rows[offset]);
        if (isProduced(value.role) || (value.kind != ValueKind::Boolean && value.kind != ValueKind::Real))
            continue;
        const auto getSiblingNumber = [&](AlignedNodeId sibling) {
            return alignment.getPrimaryValue(alignment.pairs[sibling].rows[offset]).statistics[0];
        };
        const double common = getSiblingNumber(first);
        if (value.statistics[0] != common && getSiblingNumber(second) == common && getSiblingNumber(third) == common)
            return rows[offset];
    }
    return {};
}

} // namespace driftscope
