// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/SingleRun.h"

#include "compare/diagnosis/Growth.h"
#include "compare/diagnosis/LocalFaults.h"
#include "model/Recomputation.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

/// With no bench, a value's error is its local error. Returns the number of recomputed calls.
std::size_t recordLocalErrors(const RuleInput &ruleInput, EvaluationBuilder &builder)
{
    const Alignment &alignment = ruleInput.alignment;
    Evaluation &evaluation = builder.evaluation();
    std::size_t recomputedCount = 0;
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        const RecomputedNode &node = ruleInput.recomputation->target.getNode(alignment.pairs[pair].target);
        const RecomputedValue *worst = node.findWorstValue();
        if (worst == nullptr)
            continue;
        ++recomputedCount;
        evaluation.pairs[pair].tolerance = worst->localError.bound;
        for (const AlignedValueId row : alignment.pairs[pair].rows) {
            if (const RecomputedValue *value = node.findValue(alignment.rows[row].target)) {
                evaluation.rows[row].error = value->localError.error;
                builder.setStatus(row, value->localError.error == 0 ? Status::Identical : Status::Rounding);
            }
        }
    }
    return recomputedCount;
}

/// A call that could not be read was not checked, so the run cannot match.
void reportUnreadableTensors(const DumpRecomputation &recomputation, Diagnostics &diagnostics)
{
    const auto first = std::ranges::find_if(recomputation.nodes, &RecomputedNode::isUnreadable);
    if (first != recomputation.nodes.end()) {
        diagnostics.push_back(
            {Severity::Error,
             {},
             TranslatableMessage::tr("Calls that were not recomputed because of an unreadable tensor file: %1. %2")
                 .arg(std::ranges::count_if(recomputation.nodes, &RecomputedNode::isUnreadable))
                 .arg(first->reason)});
    }
}

/// A tensor dump of only inputs, only outputs or only the backward pass proves nothing about its kernels.
void reportIncompleteRecords(const DumpRecomputation &recomputation, std::size_t recomputedCount,
                             Diagnostics &diagnostics)
{
    const auto incompleteCount
        = std::ranges::count(recomputation.nodes, RecomputationState::MissingTensor, &RecomputedNode::state);
    if (std::cmp_greater(incompleteCount, recomputedCount)) {
        diagnostics.push_back({Severity::Error,
                               {},
                               TranslatableMessage::tr("Only %1 %{call|calls} could be recomputed; %2 %{lacks|lack} an "
                                                       "input or a result. Dump with data_mode \"all\".")
                                   .arg(recomputedCount)
                                   .arg(incompleteCount)});
    }
}

std::vector<Finding> findOverflowCauses(const Alignment &alignment, EvaluationBuilder &builder)
{
    const SideOverflow &overflow = builder.targetOverflow();
    if (!overflow.first)
        return {};
    const TranslatableMessage bad = TranslatableMessage::tr("Holds NaN or Inf.");
    for (const AlignedValueId row : alignment.rows.ids()) {
        if (overflow.isBad[row] || row == overflow.first)
            builder.flag(row, row == overflow.first ? Status::Origin : Status::Inherited, bad);
    }
    std::vector<Finding> findings = {describeFirstOverflow(alignment, builder)};
    if (auto growth = findGrowthBefore(alignment, builder, overflow.first)) {
        // Growth that repeats is the cause, and the call that finally overflows is innocent.
        const bool isCause = !growth->repeats.empty();
        growth->importance = isCause ? 2 : 0.5;
        builder.evaluation().pairs[growth->pair].status = Status::Origin;
        findings.insert(isCause ? findings.begin() : findings.end(), std::move(*growth));
    }
    return findings;
}

/// Puts the kernel faults that precede the overflow before it, since they may cause it, and the others after it.
std::vector<Finding> mergeSingleRunFindings(std::vector<Finding> faults, std::vector<Finding> overflows)
{
    for (Finding &overflow : overflows) {
        const auto same = std::ranges::find(faults, overflow.pair, &Finding::pair);
        if (same != faults.end()) {
            same->importance = std::max(same->importance, overflow.importance);
            overflow = std::move(*same);
            faults.erase(same);
        }
    }
    const auto later = std::ranges::find_if(faults, [&](const Finding &fault) {
        return overflows.empty() || fault.pair > overflows.front().pair || fault.kind == FindingKind::ReducedPrecision;
    });
    faults.insert(later, std::make_move_iterator(overflows.begin()), std::make_move_iterator(overflows.end()));
    // The report sorts findings by importance, and must keep this order.
    for (std::size_t index = faults.size(); index > 1; --index)
        faults[index - 2].importance = std::max(faults[index - 2].importance, faults[index - 1].importance);
    return faults;
}

class SingleRunRules final : public RuleSet
{
public:
    void evaluateRules(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &) const override
    {
        Evaluation &evaluation = builder.evaluation();
        if (auto growth = noteSuddenGrowth(ruleInput.alignment, builder.flow()))
            evaluation.diagnostics.push_back(std::move(*growth));
        std::size_t recomputedCount = 0;
        if (ruleInput.recomputation != nullptr) {
            recomputedCount = recordLocalErrors(ruleInput, builder);
            reportUnreadableTensors(ruleInput.recomputation->target, evaluation.diagnostics);
            if (ruleInput.alignment.target->task == "tensor")
                reportIncompleteRecords(ruleInput.recomputation->target, recomputedCount, evaluation.diagnostics);
        }
        std::vector<Finding> faults = findLocalFaults(ruleInput, builder);
        evaluation.findings
            = mergeSingleRunFindings(std::move(faults), findOverflowCauses(ruleInput.alignment, builder));
        if (!evaluation.findings.empty())
            return;
        evaluation.headline = recomputedCount == 0
            ? TranslatableMessage::tr("The run holds no NaN or Inf. Open a bench to compare its numbers.")
            : TranslatableMessage::tr(
                  "The run holds no NaN or Inf, and every recomputed call agrees with its float64 reference.");
    }
};

} // namespace

const RuleSet &singleRunRules()
{
    static const SingleRunRules rules;
    return rules;
}

} // namespace driftscope
