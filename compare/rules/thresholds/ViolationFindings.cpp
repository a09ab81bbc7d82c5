// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/rules/thresholds/ViolationFindings.h"

#include "compare/operators/BoundArguments.h"
#include "model/Cell.h"
#include "model/Names.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace driftscope {
namespace {

/// Beyond these, further operators share one finding for each rule.
constexpr std::size_t maxOperatorFindings = 40;

/// What the two sides hold, for the rules that compare no metric.
TranslatableMessage describeSides(const Alignment &alignment, const ThresholdViolation &violation)
{
    const AlignedValue &row = alignment.rows[violation.row];
    const auto shown = [&](const Dump &dump, ValueId value) {
        Cell cell;
        if (violation.rule == Threshold::Shape)
            cells::readShape(dump, value, cell);
        else if (violation.rule == Threshold::Checksum)
            cells::readChecksum(dump, value, cell);
        else if (violation.rule == Threshold::RequiresGrad || violation.rule == Threshold::ClassicRequiresGrad)
            cells::readRequiresGrad(dump, value, cell);
        else if (violation.rule == Threshold::DType || dump.values[value].isTensor())
            cells::readDType(dump, value, cell);
        else
            cells::readStatistic(dump, value, Statistic::Max, cell);
        return cell.toString();
    };
    return TranslatableMessage::tr("%1: the target has %2, the bench %3.")
        .arg(formatNamedSlotLabel(*alignment.target, row.target))
        .arg(shown(*alignment.target, row.target))
        .arg(shown(*alignment.bench, row.bench));
}

TranslatableMessage describeBreach(const Alignment &alignment, const ThresholdViolation &violation, double error)
{
    const std::string slot = formatSlotLabel(*alignment.target, alignment.rows[violation.row].target);
    const auto shown = [&](double metric) {
        using enum Threshold;
        const bool isShare = std::ranges::count(std::array{NormJump, StatisticJump, MaxOverHalf, NormGrowth, MaxGrowth},
                                                violation.rule)
            > 0;
        return isShare ? TranslatableMessage::verbatim("%1%").arg(100 * metric)
                       : TranslatableMessage::verbatim("%1").arg(metric);
    };
    if (violation.before && violation.after)
        return TranslatableMessage::tr("%1: %2, against %3 in the input.")
            .arg(slot)
            .arg(shown(*violation.after))
            .arg(shown(*violation.before));
    if (violation.after)
        return TranslatableMessage::tr("%1: %2.").arg(slot).arg(shown(*violation.after));
    if (violation.rule == Threshold::NonFinite)
        return TranslatableMessage::tr("%1 is the first value that holds it.").arg(slot);
    if (violation.rule == Threshold::FarApart || violation.rule == Threshold::AccuracyMissed)
        return TranslatableMessage::tr("%1: the relative error is %2.").arg(slot).arg(error);
    return describeSides(alignment, violation);
}

Finding startBreachFinding(const Alignment &alignment, const EvaluationBuilder &builder,
                           const ThresholdViolation &violation)
{
    const ThresholdTraits &traits = getTraits(violation.rule);
    const AlignedNodeId pair = alignment.rows[violation.row].pair;
    Finding finding = builder.startFinding(FindingKind::Threshold, pair, violation.row);
    finding.key.append(" ").append(traits.keyword);
    finding.error = builder.difference(violation.row).error;
    const double earliness = 1 - static_cast<double>(pair.index()) / static_cast<double>(alignment.pairs.size());
    finding.importance = (traits.level == Status::Origin ? 2 : 0) + earliness;
    finding.summary = TranslatableMessage::tr("At %1: %2")
                          .arg(describeNode(*alignment.target, alignment.pairs[pair].target))
                          .arg(traits.reason);
    finding.evidence = {describeBreach(alignment, violation, finding.error)};
    finding.advice = traits.advice;
    return finding;
}

} // namespace

void addViolationFindings(const RuleInput &ruleInput, EvaluationBuilder &builder,
                          std::span<const ThresholdViolation> violations)
{
    const Alignment &alignment = ruleInput.alignment;
    std::vector<Finding> findings;
    std::map<std::tuple<Threshold, StringId, Direction>, std::size_t> groups;
    for (const ThresholdViolation &violation : violations) {
        const AlignedNodeId pair = alignment.rows[violation.row].pair;
        const Node &node = alignment.getPrimaryNode(pair);
        std::tuple key = {violation.rule, node.operation, node.direction};
        if (!getTraits(violation.rule).blamesOperator
            || (groups.size() >= maxOperatorFindings && !groups.contains(key)))
            key = {violation.rule, {}, {}};
        if (const auto [group, isNew] = groups.emplace(key, findings.size()); isNew)
            findings.push_back(startBreachFinding(alignment, builder, violation));
        else
            findings[group->second].repeats.push_back(pair);
    }
    std::ranges::stable_sort(findings, std::greater(), &Finding::importance);
    for (Finding &finding : findings) {
        if (!finding.repeats.empty())
            finding.evidence.push_back(
                TranslatableMessage::tr("Later nodes that violate the same rule: %1.").arg(finding.repeats.size()));
        builder.evaluation().findings.push_back(std::move(finding));
    }
}

} // namespace driftscope
