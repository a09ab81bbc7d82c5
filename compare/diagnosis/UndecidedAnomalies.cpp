// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/UndecidedAnomalies.h"

#include "compare/diagnosis/Descriptions.h"
#include "compare/operators/OperatorRegistry.h"
#include "compare/outcomes/PaddedBatch.h"
#include "model/Outcome.h"
#include "model/RecordLoss.h"

#include <algorithm>
#include <span>

namespace driftscope {
namespace {

/// Whether @p call is an attention kernel, or a softmax of [batch, head, query, key] scores.
bool isAttentionCall(const DiagnosisInput &input, AlignedNodeId call)
{
    const OperatorClass category = input.getCategory(call);
    const IdRange<ValueId> values = input.alignment.getPrimaryNode(call).values;
    return category == OperatorClass::Attention
        || (category == OperatorClass::Softmax && !values.empty()
            && input.alignment.getPrimaryDump(call).getShape(values[0]).dimensions.size() == 4);
}

bool receivesAttentionMask(const Alignment &alignment, AlignedNodeId module)
{
    const Dump &dump = alignment.getPrimaryDump(module);
    for (const ValueId id : alignment.getPrimaryNode(module).values) {
        if (dump.values[id].isTensor() && dump.strings[dump.values[id].slot] == "attention_mask")
            return true;
    }
    return false;
}

/// Whether @p call, whose difference shows in @p row, is a part of the attention of the first layer.
bool isInFirstAttention(const DiagnosisInput &input, const NormalizedRuns &normalization, AlignedNodeId call,
                        AlignedValueId row)
{
    const Alignment &alignment = input.alignment;
    const AlignedNodeId module = alignment.tree.parent(call);
    const std::span<const AlignedNodeId> siblings = alignment.tree.children(module);
    const auto attention
        = std::ranges::find_if(siblings, [&](AlignedNodeId sibling) { return isAttentionCall(input, sibling); });
    if (normalization.relations[attention == siblings.end() ? call : *attention].previousSibling)
        return false;
    if (attention == siblings.end()) { // Without API calls, it first shows in the input of the output projection.
        return module && alignment.target->level == "L0" && !normalization.values[row].isProduced
            && receivesAttentionMask(alignment, module);
    }
    const bool hasHeads
        = alignment.getPrimaryDump(row).getShape(alignment.getPrimaryValueId(row)).dimensions.size() == 4;
    return module || call == *attention || (call < *attention && hasHeads);
}

/// Whether the first operand of @p call is the padding mask @p mask, as in the cumulative sum that gives positions.
bool readsPaddingMask(const Alignment &alignment, AlignedNodeId call, AlignedValueId mask)
{
    const ValueId id = alignment.rows[alignment.pairs[call].rows[0]].target;
    const Dump &dump = *alignment.target;
    return id && dump.values[id].shape == dump.values[alignment.rows[mask].target].shape
        && dump.values[id].statistic(Statistic::Min) == 0.0 && dump.values[id].statistic(Statistic::Max) == 1.0;
}

/// Two kernels fill padded positions differently, and so does one kernel with padding on the left and on the right.
bool mayLieAtPaddedPositions(const DiagnosisInput &input, const NormalizedRuns &normalization,
                             const Estimation &estimation, const ValueAnomaly &anomaly, AlignedValueId mask)
{
    const Alignment &alignment = input.alignment;
    const NormalizedValue &value = normalization.values[anomaly.row];
    const bool isDecomposed = alignment.pairs[anomaly.pair].reason == PairReason::Decomposed;
    const AlignedNodeId oneSidedCall = isDecomposed ? AlignedNodeId() : estimation.values[anomaly.row].oneSidedCall;
    const AlignedNodeId call = oneSidedCall ? oneSidedCall : anomaly.pair;
    if ((value.isMeasured && mask) || value.difference != DifferenceKind::Numeric || input.flow.isWeight(anomaly.row)
        || input.getDirection(call) != Direction::Forward || (anomaly.argument && !isDecomposed && !oneSidedCall))
        return false;
    return isInFirstAttention(input, normalization, call, anomaly.row)
        || (mask && value.isProduced && readsPaddingMask(alignment, anomaly.pair, mask));
}

/// Whether the checksums of @p row differ, and it has no statistics that show by how much.
bool differsByUnknownAmount(const DiagnosisInput &input, const NormalizedRuns &normalization, AlignedValueId row)
{
    const NormalizedValue &value = normalization.values[row];
    return !value.isMeasured && value.valueClass == ValueClass::Continuous
        && value.difference == DifferenceKind::Numeric && value.unreliability == Unreliability::None
        && !input.alignment.getPrimaryValue(row).statistic(Statistic::Max);
}

/// Whether the runs compute the result of @p pair with different operators.
bool isSubstitutedCall(const DiagnosisInput &input, AlignedNodeId pair)
{
    const Alignment &alignment = input.alignment;
    const AlignedNode &nodes = alignment.pairs[pair];
    if (!nodes.isPaired())
        return input.getCategory(pair) == OperatorClass::Attention;
    return nodes.reason == PairReason::Decomposed
        || resolveOperator(*alignment.target, nodes.target).definition
        != resolveOperator(*alignment.bench, nodes.bench).definition;
}

/// For a row that has a checksum and no statistics: the substituted call that returns it, or that lies between it and
/// the last compared result. None if there is no such call.
AlignedNodeId findSubstitutedSource(const DiagnosisInput &input, const NormalizedRuns &normalization,
                                    const ValueAnomaly &anomaly)
{
    if (!differsByUnknownAmount(input, normalization, anomaly.row))
        return {};
    if (normalization.values[anomaly.row].isProduced) {
        const bool hasOtherArgument = anomaly.argument && input.alignment.rows[anomaly.argument].isPaired();
        return !hasOtherArgument && isSubstitutedCall(input, anomaly.pair) ? anomaly.pair : AlignedNodeId();
    }
    if (input.flow.isWeight(anomaly.row))
        return {};
    for (std::size_t end = anomaly.pair.index(); end > 0; --end) {
        const AlignedNodeId pair(end - 1);
        const AlignedValueId result = normalization.calls[pair].worstOutput;
        if (result && normalization.values[result].valueClass == ValueClass::Continuous)
            break;
        if (isSubstitutedCall(input, pair))
            return pair;
    }
    return {};
}

/// The module that receives the mask finishes last, so an incomplete dump lacks its record. Without it, padded
/// positions cannot be excluded from the results of two attention kernels.
bool mayHaveLostMask(const DiagnosisInput &input, const NormalizedRuns &normalization, const Estimation &estimation,
                     const ValueAnomaly &anomaly)
{
    return anomaly.symptom == Symptom::ExcessError && !haveWholeSteps(*input.alignment.target, *input.alignment.bench)
        && (isSubstitutedCall(input, anomaly.pair) || estimation.values[anomaly.row].oneSidedCall)
        && mayLieAtPaddedPositions(input, normalization, estimation, anomaly, {});
}

} // namespace

void markUndecidedAnomalies(const DiagnosisInput &input, const NormalizedRuns &normalization,
                            const Estimation &estimation, Table<AnomalyId, ValueAnomaly> &anomalies)
{
    const auto first = std::ranges::find(anomalies, Disposition::Reported, &ValueAnomaly::disposition);
    if (first == anomalies.end())
        return;
    AlignedValueId mask;
    if (input.isExact) {
        const AlignedNodeId source = findSubstitutedSource(input, normalization, *first);
        if (!source)
            return;
        first->pair = source;
        first->disposition = Disposition::Undecided;
    } else if (mayHaveLostMask(input, normalization, estimation, *first)) {
        first->disposition = Disposition::Undecided;
    } else if (!normalization.values[first->row].isMeasured
               && getOutcomes(input.builder.evaluation().outcomes).getAgreement() != Agreement::Differ) {
        mask = findPaddingMask(input.alignment, input.builder.getDifferences());
    }
    for (ValueAnomaly &anomaly : anomalies) {
        if (anomaly.disposition != Disposition::Reported)
            continue;
        const bool followsUndecided = anomaly.symptom == Symptom::ExcessError && !anomaly.argument && anomaly.upstream
            && anomalies[anomaly.upstream].disposition == Disposition::Undecided;
        if (followsUndecided || (mask && mayLieAtPaddedPositions(input, normalization, estimation, anomaly, mask)))
            anomaly.disposition = Disposition::Undecided;
        else
            mask = {}; // Padding explains nothing after a fault.
    }
}

TranslatableMessage describeUndecidedAnomaly(const DiagnosisInput &input, const ValueAnomaly &anomaly)
{
    return (input.isExact
                ? TranslatableMessage::tr("The checksums differ from %1 on, which the runs compute with different "
                                          "operators, so the cause can be rounding. Dump with the task \"tensor\", or "
                                          "with summary_mode \"statistics\".")
                : TranslatableMessage::tr(
                      "The runs differ from %1 on, possibly only at padded positions. Dump with the "
                      "task \"tensor\", or use a batch without padding."))
        .arg(describePair(input.alignment, anomaly.pair));
}

} // namespace driftscope
