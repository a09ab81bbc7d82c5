// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Growth.h"

#include "compare/diagnosis/Descriptions.h"
#include "compare/operators/OperatorRegistry.h"
#include "model/Names.h"

#include <algorithm>
#include <cmath>
#include <map>

namespace driftscope {
namespace {

constexpr double alarmingGrowth = 100;
constexpr double noticeableGrowth = 1.5;

/// The largest magnitude of a finite floating-point tensor of the target, or 0.
double peakOnTarget(const Alignment &alignment, AlignedValueId row)
{
    if (!alignment.rows[row].target)
        return 0;
    const Value &value = alignment.target->values[alignment.rows[row].target];
    if (!value.isTensor() || !isInexact(value.dtype) || holdsNonFinite(value) || holdsMaskFill(value))
        return 0;
    return std::max(std::abs(value.statistics[0]), std::abs(value.statistics[1]));
}

AlignedValueId findLargestInput(const Alignment &alignment, const DataFlow &flow, AlignedNodeId pair)
{
    AlignedValueId largest;
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        const bool isData
            = !isProduced(alignment.getPrimaryValue(row).role) && !flow.isWeight(row) && !flow.isUnwritten(row);
        if (isData && peakOnTarget(alignment, row) > (largest ? peakOnTarget(alignment, largest) : 0))
            largest = row;
    }
    return largest;
}

struct GrowthStep
{
    AlignedNodeId pair;
    double inputPeak = 0;
    double outputPeak = 0;
};

/// The calls that led to @p pair, latest first.
std::vector<GrowthStep> walkUpstream(const Alignment &alignment, const DataFlow &flow, AlignedNodeId pair)
{
    std::vector<GrowthStep> path;
    for (AlignedValueId input = findLargestInput(alignment, flow, pair); input;) {
        AlignedValueId source = flow.target().rows[input].link.row;
        if (source && !isProduced(alignment.getPrimaryValue(source).role))
            source = flow.target().rows[source].link.row;
        if (!source || alignment.rows[source].pair >= pair)
            break;
        // The first gradient comes from the loss, and its size says nothing about the forward call before it.
        if (alignment.getPrimaryNode(alignment.rows[source].pair).direction == Direction::Forward
            && alignment.getPrimaryNode(pair).direction != Direction::Forward)
            break;
        pair = alignment.rows[source].pair;
        // Measured up to the consumer, so that a step includes the unrecorded work that follows it.
        const double handedOn = peakOnTarget(alignment, input);
        input = findLargestInput(alignment, flow, pair);
        if (input)
            path.push_back({pair, peakOnTarget(alignment, input), handedOn});
    }
    return path;
}

/// A power, a reciprocal and a normalization change the scale by definition, and so do the calls inside a norm module.
bool changesScaleByDefinition(const Dump &dump, NodeId node)
{
    const ResolvedOperator resolved = resolveOperator(dump, node);
    const NodeId parent = dump.tree.parent(node);
    const OperatorClass category = resolved.getCategory();
    return category == OperatorClass::Power || category == OperatorClass::Root
        || category == OperatorClass::Normalization || resolved.getName() == "reciprocal"
        || (parent && resolveOperator(dump, parent).getCategory() == OperatorClass::Normalization);
}

} // namespace

std::optional<Finding> findGrowthBefore(const Alignment &alignment, const EvaluationBuilder &builder,
                                        AlignedValueId overflow)
{
    std::vector<GrowthStep> path = walkUpstream(alignment, builder.flow(), alignment.rows[overflow].pair);
    if (path.empty())
        return std::nullopt;
    path.erase(std::ranges::min_element(path, {}, &GrowthStep::inputPeak) + 1, path.end());
    if (path.front().outputPeak < alarmingGrowth * path.back().inputPeak)
        return std::nullopt;

    std::map<StringId, double> logGainByOperator;
    for (const GrowthStep &step : path)
        logGainByOperator[alignment.getPrimaryNode(step.pair).operation] += std::log(step.outputPeak / step.inputPeak);
    const StringId culprit
        = std::ranges::max_element(logGainByOperator, {}, [](const auto &entry) { return entry.second; })->first;
    std::vector<GrowthStep> steps;
    std::copy_if(path.rbegin(), path.rend(), std::back_inserter(steps), [&](const GrowthStep &step) {
        return alignment.getPrimaryNode(step.pair).operation == culprit
            && step.outputPeak > noticeableGrowth * step.inputPeak;
    });
    if (steps.empty())
        return std::nullopt;

    Finding finding = builder.startFinding(FindingKind::Growth, steps.front().pair);
    for (auto step = steps.begin() + 1; step != steps.end(); ++step)
        finding.repeats.push_back(step->pair);
    finding.summary
        = TranslatableMessage::tr("Values begin to grow in %1, by a factor of %2, and overflow later in %3.")
              .arg(describePair(alignment, finding.pair))
              .arg(steps.front().outputPeak / steps.front().inputPeak)
              .arg(describePair(alignment, alignment.rows[overflow].pair));
    finding.evidence.push_back(TranslatableMessage::tr("The largest magnitude rises from %1 to %2 over %3 "
                                                       "%{call|calls}, and in %4 %{call|calls} of %5 most of all.")
                                   .arg(steps.front().inputPeak)
                                   .arg(path.front().outputPeak)
                                   .arg(path.size())
                                   .arg(steps.size())
                                   .arg(alignment.target->strings[culprit]));
    finding.advice
        = TranslatableMessage::tr("Check this call's arguments, for a backward call those of its forward call: masks, "
                                  "scales and sequence lengths.");
    return finding;
}

Finding describeFirstOverflow(const Alignment &alignment, const EvaluationBuilder &builder)
{
    const AlignedValueId row = builder.targetOverflow().first;
    const AlignedNodeId pair = alignment.rows[row].pair;
    const Value &value = alignment.getPrimaryValue(row);
    const OperatorClass type = builder.flow().getTraits(pair).type;
    const bool arrives
        = isProduced(value.role) && (type == OperatorClass::Collective || type == OperatorClass::Receive);
    Finding finding = builder.startFinding(arrives ? FindingKind::Communication : FindingKind::Overflow, pair, row);
    const std::string_view what = std::isnan(value.statistics[0]) ? "NaN" : "Inf";
    const std::string slot = formatSlotLabel(*alignment.target, alignment.rows[row].target);
    if (arrives) {
        finding.summary = TranslatableMessage::tr("The first %2 arrives from another rank in %1.")
                              .arg(describePair(alignment, pair))
                              .arg(what);
        finding.advice = TranslatableMessage::tr("Check the other ranks of the same step.");
    } else if (isProduced(value.role) || !holdsNonFinite(value)) {
        finding.summary = TranslatableMessage::tr("The first %2 is produced by %1, from finite inputs.")
                              .arg(describePair(alignment, pair))
                              .arg(what);
        finding.advice = TranslatableMessage::tr("Run this call in a wider type, or keep its input in range.");
    } else {
        finding.summary = TranslatableMessage::tr("The first %2 is already in %3 of %1.")
                              .arg(describePair(alignment, pair))
                              .arg(what)
                              .arg(slot);
        finding.advice
            = TranslatableMessage::tr("No recorded call produced it. Check the data, the weights and the step before.");
    }
    if (const AlignedValueId input = findLargestInput(alignment, builder.flow(), pair);
        input && isInexact(value.dtype)) {
        finding.evidence.push_back(TranslatableMessage::tr("Its largest input is %1, and the maximum of %2 is %3.")
                                       .arg(peakOnTarget(alignment, input))
                                       .arg(getTraits(value.dtype).name)
                                       .arg(getTraits(value.dtype).largest, 5));
    }
    finding.error = std::numeric_limits<double>::infinity();
    finding.importance = 1;
    finding.inheritedCount = builder.targetOverflow().affectedNodes - 1;
    return finding;
}

std::optional<Diagnostic> noteSuddenGrowth(const Alignment &alignment, const DataFlow &flow)
{
    std::vector<AlignedNodeId> growing;
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        double input = -1;
        double output = 0;
        for (const AlignedValueId row : alignment.pairs[pair].rows) {
            const Value &value = alignment.getPrimaryValue(row);
            double &largest = isProduced(value.role) ? output : input;
            if (value.isTensor() && peakOnTarget(alignment, row) > 0 && !flow.isUnwritten(row))
                largest = std::max(largest, std::abs(value.statistics[3]));
        }
        if (input > 0 && output > alarmingGrowth * input && !flow.isContainer(pair)
            && !changesScaleByDefinition(*alignment.target, alignment.pairs[pair].target))
            growing.push_back(pair);
    }
    if (growing.empty())
        return std::nullopt;
    return Diagnostic{
        Severity::Info,
        {},
        TranslatableMessage::tr(
            "The norm grows more than a hundredfold, and stays finite, in %1 %{call|calls}. The first is %2.")
            .arg(growing.size())
            .arg(describePair(alignment, growing.front()))};
}

} // namespace driftscope
