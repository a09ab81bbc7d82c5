// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/LocalFaults.h"

#include "model/Derive.h"
#include "model/Names.h"
#include "model/Outcome.h"
#include "model/Recomputation.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>
#include <tuple>

namespace driftscope {
namespace {

/// Two gains have one cause if they differ by less than this fraction.
constexpr double sameGainTolerance = 0.25;

/// A pair of calls of which at least one disagrees with its reference.
struct FaultyPair
{
    AlignedNodeId pair;
    const RecomputedValue *target = nullptr; ///< The side's worst value; null if the side was not recomputed.
    const RecomputedValue *bench = nullptr;

    bool isTargetFaulty() const { return target != nullptr && target->localError.isFault(); }
    bool isBenchFaulty() const { return bench != nullptr && bench->localError.isFault(); }
    const RecomputedValue &getFault() const { return isTargetFaulty() ? *target : *bench; }
    const Dump &getDump(const Alignment &alignment) const
    {
        return isTargetFaulty() ? *alignment.target : *alignment.bench;
    }
    NodeId getNode(const Alignment &alignment) const { return getDump(alignment).values[getFault().value].node; }
};

bool isPrecisionMode(LocalErrorPattern pattern)
{
    return pattern == LocalErrorPattern::Tf32 || pattern == LocalErrorPattern::Hf32;
}

bool hasSameCause(const LocalError &first, const LocalError &later)
{
    using enum LocalErrorPattern;
    if (first.pattern == Gain && later.pattern == Gain)
        return std::abs(later.gain - first.gain) <= sameGainTolerance * std::abs(first.gain);
    // A pattern can be too faint to recognize in some calls of a faulty kernel.
    const bool isSimilarSize = later.error < 4 * first.error && first.error < 4 * later.error;
    return (first.pattern == later.pattern && first.pattern != None)
        || (isSimilarSize && (first.pattern == None || later.pattern == None));
}

AlignedValueId findFaultyRow(const Alignment &alignment, const FaultyPair &fault)
{
    for (const AlignedValueId row : alignment.pairs[fault.pair].rows) {
        const ValueId value = fault.isTargetFaulty() ? alignment.rows[row].target : alignment.rows[row].bench;
        if (value && findViewedValue(fault.getDump(alignment), value) == fault.getFault().value)
            return row;
    }
    return {};
}

/// The groups of pairs with one cause each, in the order of their first pair.
std::vector<std::vector<FaultyPair>> groupFaultyPairs(const Alignment &alignment, const Recomputation &recomputation)
{
    using KernelKey = std::tuple<bool, std::string_view, bool>;
    std::vector<std::vector<FaultyPair>> groups;
    std::map<KernelKey, std::vector<std::size_t>> groupsByKernel;
    std::map<std::pair<bool, NodeId>, std::size_t> groupOfForward;
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        const FaultyPair fault{pair, recomputation.target.getNode(alignment.pairs[pair].target).findWorstValue(),
                               recomputation.bench.getNode(alignment.pairs[pair].bench).findWorstValue()};
        if (!fault.isTargetFaulty() && !fault.isBenchFaulty())
            continue;
        const bool isTarget = fault.isTargetFaulty();
        const Dump &dump = fault.getDump(alignment);
        const NodeId id = fault.getNode(alignment);
        const Node &node = dump.nodes[id];
        const LocalError &error = fault.getFault().localError;
        const bool isMode = isPrecisionMode(error.pattern);
        std::vector<std::size_t> &candidates
            = groupsByKernel[{isTarget, isMode ? getKeyword(error.pattern) : dump.strings[node.operation],
                              !isMode && node.direction != Direction::Forward}];
        const auto known = std::ranges::find_if(candidates, [&](std::size_t group) {
            return hasSameCause(groups[group].front().getFault().localError, error);
        });
        // A backward kernel reads what its forward kernel saved, so it repeats that kernel's fault.
        const auto forward = groupOfForward.find({isTarget, node.forward});
        std::size_t group = groups.size();
        if (forward != groupOfForward.end() && !isMode)
            group = forward->second;
        else if (known != candidates.end())
            group = *known;
        if (group == groups.size()) {
            groups.emplace_back();
            candidates.push_back(group);
        }
        groups[group].push_back(fault);
        if (node.direction == Direction::Forward)
            groupOfForward[{isTarget, id}] = group;
    }
    return groups;
}

TranslatableMessage describeFaultySide(const Alignment &alignment, const FaultyPair &fault)
{
    const Dump &dump = fault.getDump(alignment);
    const NodeId node = fault.getNode(alignment);
    const LocalError &error = fault.getFault().localError;
    TranslatableMessage sentence;
    if (alignment.isSingleRun())
        sentence = TranslatableMessage::tr("%1 disagrees with its float64 reference");
    else if (fault.isTargetFaulty() && fault.isBenchFaulty())
        sentence = TranslatableMessage::tr("On both sides, %1 disagrees with its float64 reference");
    else if (fault.isTargetFaulty())
        sentence = TranslatableMessage::tr("On the target, %1 disagrees with its float64 reference");
    else
        sentence = TranslatableMessage::tr("On the bench, %1 disagrees with its float64 reference");
    sentence = std::move(sentence).arg(describeNode(dump, node));
    const TranslatableMessage &clause = fault.getFault().patternClause;
    if (!std::isfinite(error.error))
        return TranslatableMessage::tr("%1: %2.").arg(std::move(sentence)).arg(clause);
    if (clause.empty())
        return TranslatableMessage::tr("%1: the result has a relative error of %2.")
            .arg(std::move(sentence))
            .arg(formatPercentage(error.error));
    return TranslatableMessage::tr("%1: the result has a relative error of %2, and %3.")
        .arg(std::move(sentence))
        .arg(formatPercentage(error.error))
        .arg(clause);
}

TranslatableMessage describeLocalError(TranslatableMessage sentence, const Dump &dump, const RecomputedValue &value)
{
    return std::move(sentence)
        .arg(formatSlotLabel(dump, value.value))
        .arg(formatPercentage(value.localError.error))
        .arg(formatPercentage(value.localError.bound));
}

TranslatableMessage selectLocalFaultAdvice(const LocalFault &fault)
{
    switch (fault.localError.pattern) {
    case LocalErrorPattern::Tf32:
        return TranslatableMessage::tr("For full float32 precision, set torch.backends.cuda.matmul.allow_tf32 and "
                                       "torch.backends.cudnn.allow_tf32 to False.");
    case LocalErrorPattern::Hf32:
        return TranslatableMessage::tr(
            "For full float32 precision, set torch.npu.matmul.allow_hf32 and torch.npu.conv.allow_hf32 to False.");
    case LocalErrorPattern::Rounding:
        return TranslatableMessage::tr(
            "Check the kernel's accumulator dtype, and whether it converts its operands to a narrower dtype.");
    case LocalErrorPattern::ZeroedTail:
    case LocalErrorPattern::StaleRow:
    case LocalErrorPattern::Region:
    case LocalErrorPattern::NoWrite:
        return TranslatableMessage::tr(
            "Check the kernel's tiling for these shapes and strides, and its synchronization with other streams.");
    default:
        return TranslatableMessage::tr(
            "Replay the call on its dumped inputs, and report the result to the kernel's maintainers.");
    }
}

Finding describeFaultGroup(const RuleInput &ruleInput, const std::vector<FaultyPair> &group,
                           const EvaluationBuilder &builder)
{
    const Alignment &alignment = ruleInput.alignment;
    const FaultyPair &first = group.front();
    const LocalError &error = first.getFault().localError;
    const AlignedValueId row = findFaultyRow(alignment, first);
    FindingKind kind = FindingKind::WrongResult;
    if (isPrecisionMode(error.pattern))
        kind = FindingKind::ReducedPrecision;
    else if (error.pattern == LocalErrorPattern::Rounding)
        kind = FindingKind::LostPrecision;
    else if (error.pattern == LocalErrorPattern::NonFinite)
        kind = FindingKind::Overflow;
    else if (alignment.getPrimaryNode(first.pair).direction != Direction::Forward)
        kind = FindingKind::BackwardOnly;

    Finding finding = builder.startFinding(kind, first.pair, row);
    const LocalFault fault{error, first.isTargetFaulty(), first.isBenchFaulty(),
                           ruleInput.recomputation->getInheritedError(row)};
    finding.localFault = fault;
    finding.error = error.error;
    finding.importance = std::min(finding.error, 1.0);
    finding.summary = describeFaultySide(alignment, first);
    finding.advice = selectLocalFaultAdvice(fault);
    if (first.target != nullptr) {
        finding.evidence.push_back(describeLocalError(
            TranslatableMessage::tr("The target's %1 has a local error of %2; the bound for a correct kernel is %3."),
            *alignment.target, *first.target));
    }
    if (first.bench != nullptr) {
        finding.evidence.push_back(describeLocalError(
            TranslatableMessage::tr("The bench's %1 has a local error of %2; the bound for a correct kernel is %3."),
            *alignment.bench, *first.bench));
    }
    if (error.error <= error.bound)
        finding.evidence.push_back(
            TranslatableMessage::tr("A row, an element or the gain exceeds its own bound by a factor of %1.")
                .arg(error.boundRatio, 2));
    if (!std::isnan(fault.inheritedError))
        finding.evidence.push_back(
            TranslatableMessage::tr("The difference that the call inherits from its inputs is %1.")
                .arg(formatPercentage(fault.inheritedError)));
    if (group.size() > 1)
        finding.evidence.push_back(
            TranslatableMessage::tr("Later calls with the same cause: %1.").arg(group.size() - 1));
    for (std::size_t index = 1; index < group.size(); ++index)
        finding.repeats.push_back(group[index].pair);
    return finding;
}

void flagFaultyRows(const RuleInput &ruleInput, AlignedNodeId pair, EvaluationBuilder &builder)
{
    const Alignment &alignment = ruleInput.alignment;
    const auto isFaulty = [&](AlignedValueId row, RunSide side) {
        const RecomputedValue *result = ruleInput.recomputation->findValue(alignment, row, side);
        return result != nullptr && result->localError.isFault();
    };
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        if (isFaulty(row, RunSide::Target))
            builder.flag(row, Status::Origin, TranslatableMessage::tr("The target's local error exceeds its bound."));
        if (isFaulty(row, RunSide::Bench))
            builder.flag(row, Status::Origin, TranslatableMessage::tr("The bench's local error exceeds its bound."));
    }
}

} // namespace

std::vector<Finding> findLocalFaults(const RuleInput &ruleInput, EvaluationBuilder &builder)
{
    if (ruleInput.recomputation == nullptr)
        return {};
    std::vector<Finding> findings;
    for (const std::vector<FaultyPair> &group : groupFaultyPairs(ruleInput.alignment, *ruleInput.recomputation)) {
        findings.push_back(describeFaultGroup(ruleInput, group, builder));
        for (const FaultyPair &fault : group)
            flagFaultyRows(ruleInput, fault.pair, builder);
    }
    std::ranges::stable_partition(findings,
                                  [](const Finding &finding) { return finding.kind != FindingKind::ReducedPrecision; });
    return findings;
}

} // namespace driftscope
