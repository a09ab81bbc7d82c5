// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/rules/ThresholdRules.h"
#include "compare/rules/thresholds/NodeCheck.h"
#include "compare/rules/thresholds/ViolationFindings.h"
#include "model/RowMetrics.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

enum class Exemption : std::uint8_t {
    None,
    Arguments, ///< They name a device, which differs by design.
    Inputs, ///< They include the buffer that receives the result.
    Everything,
};

Exemption findExemption(const NodeCheck &node)
{
    using Names = std::initializer_list<std::string_view>;
    const Node &call = node.alignment.getPrimaryNode(node.pair);
    const auto isOneOf = [&](Names names) {
        return std::ranges::find(names, node.alignment.target->strings[call.operation]) != names.end();
    };
    if (call.kind != NodeKind::Api)
        return Exemption::None;
    if (isOneOf({"empty", "empty_like", "empty_with_format", "empty_strided", "new_empty", "new_empty_strided", "numpy",
                 "__setitem__"}))
        return Exemption::Everything;
    if (isOneOf({"_reduce_scatter_base", "_all_gather_base", "all_to_all_single", "batch_isend_irecv"}))
        return Exemption::Inputs;
    return isOneOf({"to"}) ? Exemption::Arguments : Exemption::None;
}

/// Takes rows out of the check. Those that differ are not passed, since nothing evaluated them.
template<typename Predicate>
void exemptRows(NodeCheck &node, std::vector<AlignedValueId> &rows, Predicate isExempt)
{
    static const TranslatableMessage reason = TranslatableMessage::tr("msprobe's rules exempt this value.");
    for (const AlignedValueId row : rows) {
        if (isExempt(row) && node.builder.row(row).status == Status::Rounding)
            node.builder.flag(row, Status::NotCompared, reason);
    }
    std::erase_if(rows, isExempt);
}

bool dtypesDiffer(const NodeCheck &node, AlignedValueId row)
{
    const Value &target = node.target(row);
    const Value &bench = node.bench(row);
    const std::string_view benchName = node.alignment.bench->getName(bench.node);
    const bool haveOtherNames = target.dtype == DType::Unknown
        && node.alignment.target->strings[target.typeName] != node.alignment.bench->strings[bench.typeName];
    // msprobe means this exemption for an inference engine's fused projections, which never pair by name.
    const PairReason reason = node.alignment.pairs[node.pair].reason;
    const bool isExempt
        = (reason == PairReason::Fused || reason == PairReason::Decomposed || reason == PairReason::Mapping)
        && (benchName.contains("qkv") || benchName.contains("gate_up"));
    return target.isTensor() && bench.isTensor() && (target.dtype != bench.dtype || haveOtherNames) && !isExempt;
}

/// A number that a node returns is evaluated like a tensor of one element.
bool isReturnedNumber(const NodeCheck &node, AlignedValueId row)
{
    return isProduced(node.target(row).role) && node.target(row).kind == ValueKind::Real
        && node.bench(row).kind == ValueKind::Real;
}

bool isFarApart(const NodeCheck &node, AlignedValueId row)
{
    const RowDifference &difference = node.builder.difference(row);
    if (isReturnedNumber(node, row)) {
        const std::optional<StatisticPair> numbers = getStatisticPair(node.alignment, row, Statistic::Max);
        return numbers && !(numbers->relativeError() <= 0.5);
    }
    return difference.differenceKind == DifferenceKind::Numeric && difference.error > 0.5;
}

void checkRowAlone(NodeCheck &node, AlignedValueId row)
{
    const DifferenceKind differenceKind = node.builder.difference(row).differenceKind;
    if (node.alignment.mode() == DumpMode::Checksum) {
        if (differenceKind > DifferenceKind::Identical)
            node.report(differenceKind == DifferenceKind::Plain ? Threshold::Argument : Threshold::Checksum, row);
        return;
    }
    if (differenceKind == DifferenceKind::NonFinite
        || holdsNonFinite(node.target(row)) != holdsNonFinite(node.bench(row)))
        node.report(Threshold::NonFinite, row);
    if (differenceKind == DifferenceKind::Shape)
        node.report(Threshold::Shape, row);
    if (differenceKind == DifferenceKind::Plain && !isReturnedNumber(node, row)
        && node.target(row).kind != ValueKind::ProcessGroup)
        node.report(Threshold::Argument, row);
    if (dtypesDiffer(node, row))
        node.report(Threshold::DType, row);
    if (!isRequiresGradConsistent(node.alignment, row))
        node.report(Threshold::RequiresGrad, row);
}

/// Starts from 1. Tensors of one element have no direction and no share of good elements, so they do not count.
double minSimilarity(const NodeCheck &node, const std::vector<AlignedValueId> &rows, TensorMetric metric)
{
    double least = 1;
    for (const AlignedValueId row : rows) {
        const TensorMetrics &metrics = node.measurements.of(row);
        if (const std::optional<double> value = computeTensorMetric(metrics, metric); value && metrics.elementCount > 1)
            least = std::min(least, std::isnan(*value) ? 0 : *value);
    }
    return least;
}

void checkElementGrowth(NodeCheck &node)
{
    const double ratioIn = minSimilarity(node, node.inputs, TensorMetric::OneThousandthRatio);
    const double ratioOut = minSimilarity(node, node.outputs, TensorMetric::OneThousandthRatio);
    if (ratioIn > 0.9 && ratioOut < 0.6)
        node.report(Threshold::ThousandthCollapse, node.outputs.front(), ratioIn, ratioOut);
    const double cosineIn = minSimilarity(node, node.inputs, TensorMetric::Cosine);
    const double cosineOut = minSimilarity(node, node.outputs, TensorMetric::Cosine);
    if (cosineIn > 0.9 && cosineIn - cosineOut > 0.1)
        node.report(Threshold::CosineDrop, node.outputs.front(), cosineIn, cosineOut);
}

/// 0 where it is not a number.
double computeNormError(const NodeCheck &node, AlignedValueId row)
{
    const std::optional<StatisticPair> norms = getStatisticPair(node.alignment, row, Statistic::Norm);
    return norms && node.target(row).kind != ValueKind::Boolean ? std::fmax(norms->relativeError(), 0) : 0;
}

/// Relative to the tensor's magnitude, because a mean or an extreme near zero has no meaningful error of its own.
double getOtherError(const NodeCheck &node, AlignedValueId row)
{
    const StatisticGaps &gaps = node.builder.difference(row).gaps;
    return std::max(gaps.extremes, gaps.mean);
}

/// Below this, a norm's error is the rounding of the norm itself.
double computeNoiseFloor(const Value &value)
{
    return std::max(1e-4, 4 * getTraits(value.dtype).unitRoundoff);
}

void checkStatisticGrowth(NodeCheck &node)
{
    double normIn = 0;
    double otherIn = 0;
    for (const AlignedValueId row : node.inputs) {
        if (const double norm = computeNormError(node, row); std::isfinite(norm))
            normIn = std::max(normIn, norm);
        otherIn = std::max(otherIn, getOtherError(node, row));
    }
    double normOut = 0;
    for (const AlignedValueId row : node.outputs) {
        const double norm = computeNormError(node, row);
        if (std::isfinite(norm) && norm > computeNoiseFloor(node.target(row)))
            normOut = std::max(normOut, norm);
        if (normIn < 0.1 && norm > 0.5)
            node.report(Threshold::NormJump, row, normIn, norm);
        else if (std::max(normIn, otherIn) < 0.1 && getOtherError(node, row) > 0.5)
            node.report(Threshold::StatisticJump, row, otherIn, getOtherError(node, row));
    }
    if (normOut > (normIn == 0 ? 0.1 : 10 * normIn))
        node.report(Threshold::NormGrowth, node.outputs.front(), normIn, normOut);
}

void checkByMsprobe(NodeCheck &node)
{
    const Exemption exemption = findExemption(node);
    exemptRows(node, node.outputs, [&](AlignedValueId) { return exemption == Exemption::Everything; });
    exemptRows(node, node.inputs, [&](AlignedValueId row) {
        return exemption >= Exemption::Inputs || (exemption == Exemption::Arguments && !node.target(row).isTensor());
    });
    // A parameter's gradient or a saved value has no inputs to grow from.
    const bool isCall = !node.outputs.empty() && node.target(node.outputs.front()).role == ValueRole::Output;
    if (isCall && node.alignment.mode() != DumpMode::Checksum && exemption < Exemption::Inputs) {
        if (node.hasMeasuredOutput())
            checkElementGrowth(node);
        else
            checkStatisticGrowth(node);
    }
    for (const std::vector<AlignedValueId> *rows : {&node.inputs, &node.outputs}) {
        for (const AlignedValueId row : *rows) {
            checkRowAlone(node, row);
            if (isFarApart(node, row))
                node.report(Threshold::FarApart, row);
        }
    }
}

class MsprobeRuleSet final : public RuleSet
{
public:
    void evaluateRules(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &task) const override
    {
        addViolationFindings(ruleInput, builder, checkNodes(ruleInput, builder, task, checkByMsprobe));
    }
};

} // namespace

const RuleSet &getMsprobeRules()
{
    static const MsprobeRuleSet rules;
    return rules;
}

} // namespace driftscope
