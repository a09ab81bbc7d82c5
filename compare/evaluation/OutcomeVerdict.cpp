// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/evaluation/OutcomeVerdict.h"

#include "compare/evaluation/EvaluationBuilder.h"
#include "compare/outcomes/OutcomeFindings.h"
#include "compare/outcomes/OutcomeRanges.h"
#include "model/Names.h"
#include "model/Recomputation.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

/// From the last node whose error is small to the first whose error exceeds the range of an output.
TranslatableMessage describeErrorRange(const Alignment &alignment, const Evaluation &evaluation, const Outcome &outcome)
{
    const OutcomeTable &table = getOutcomes(evaluation.outcomes);
    const double limit = getOutcomeRanges(table.precision, table.isTrained).output;
    AlignedNodeId first;
    AlignedNodeId last = outcome.pair;
    for (const AlignedNodeId pair : IdRange<AlignedNodeId>{0, outcome.pair.index()}) {
        const double error = evaluation.pairs[pair].error;
        if (!alignment.pairs[pair].isPaired() || std::isnan(error))
            continue;
        if (error > limit) {
            last = pair;
            break;
        }
        first = error <= limit / 10 ? pair : first;
    }
    const auto describePair = [&](AlignedNodeId pair) {
        return describeNode(alignment.getPrimaryDump(pair), alignment.getPrimaryNodeId(pair));
    };
    if (!first)
        return TranslatableMessage::tr("The error arises at or before %1.").arg(describePair(last));
    return TranslatableMessage::tr("The error arises after %1, up to and including %2.")
        .arg(describePair(first))
        .arg(describePair(last));
}

void markAsInherited(const Alignment &alignment, const Outcome &outcome, Evaluation &evaluation)
{
    const auto raiseStatus = [](Status &status) { status = std::max(status, Status::Inherited); };
    raiseStatus(evaluation.rows[outcome.targetRow].status);
    raiseStatus(evaluation.pairs[outcome.pair].status);
    for (AlignedNodeId pair = outcome.pair; pair; pair = alignment.tree.parent(pair))
        raiseStatus(evaluation.pairs[pair].worstInside);
}

} // namespace

void addOutcomeFinding(const Alignment &alignment, const Suppressions &suppressions, Evaluation &evaluation)
{
    if (evaluation.rules >= RuleSetKind::Msprobe || !std::ranges::all_of(evaluation.findings, &Finding::isSuppressed))
        return;
    std::vector<const Finding *> causes;
    causes.reserve(evaluation.findings.size());
    for (const Finding &finding : evaluation.findings)
        causes.push_back(&finding);
    const OutcomeTable &table = getOutcomes(evaluation.outcomes);
    const Outcome *outcome = findUnexplainedOutcome(table, causes);
    if (!outcome)
        return;
    Finding finding = describeDisagreement(*outcome, table.precision);
    const NodeId node = alignment.pairs[outcome->pair].target;
    const DumpSource &source = alignment.target->sources[alignment.target->nodes[node].source];
    finding.step = source.step;
    finding.rank = source.rank;
    finding.targetSource = getSourceLine(*alignment.target, node);
    finding.benchSource
        = getSourceLine(*alignment.bench, alignment.pairs[alignment.rows[outcome->benchRow].pair].bench);
    if (outcome->kind != OutcomeKind::Weights)
        finding.evidence.insert(finding.evidence.begin(), describeErrorRange(alignment, evaluation, *outcome));
    if (!causes.empty())
        finding.evidence.push_back(TranslatableMessage::tr("The suppressed findings are too small to account for it."));
    applySuppressions(suppressions, finding);
    markAsInherited(alignment, *outcome, evaluation);
    evaluation.findings.push_back(std::move(finding));
}

void computeSensitivity(const Alignment &alignment, const Recomputation *recomputation, Evaluation &evaluation)
{
    if (alignment.isSingleRun() || !evaluation.outcomes || evaluation.rules >= RuleSetKind::Msprobe)
        return;
    const Coverage &coverage = evaluation.coverage;
    const bool hasElementErrors
        = alignment.mode() == DumpMode::Checksum || 2 * coverage.measuredTensors > coverage.comparedTensors;
    const bool isIdentical = std::ranges::none_of(evaluation.rows, [](const RowEvaluation &row) {
        return row.status == Status::Rounding || row.status >= Status::Inherited;
    });
    if (isIdentical || evaluation.rules == RuleSetKind::Exact) {
        evaluation.detectionLimit = 0;
        evaluation.sensitivity = hasElementErrors
            ? TranslatableMessage::tr("A fault of any size in the compared tensors would show.")
            : TranslatableMessage::tr(
                  "Statistics only: a fault that leaves them unchanged, such as a permutation, would not show.");
        return;
    }
    std::vector<float> tolerances;
    for (const AlignedNodeId id : evaluation.pairs.ids()) {
        const NodeEvaluation &pair = evaluation.pairs[id];
        if (!(pair.tolerance > 0) || std::isnan(pair.error))
            continue;
        // A module that only contains calls shows their faults, which count with their own tolerances.
        const RecomputedNode *result
            = recomputation ? &recomputation->target.getNode(alignment.pairs[id].target) : nullptr;
        const RecomputationState state = result ? result->getKernelState() : RecomputationState::UnknownOperator;
        if (state == RecomputationState::NotApplicable && evaluation.coverage.apiCalls > 0)
            continue;
        const RecomputedValue *worst = state == RecomputationState::Recomputed ? result->findWorstValue() : nullptr;
        // A call near its bound is checked again with error scales, which widens the bound.
        constexpr float boundMargin = 2;
        tolerances.push_back(worst ? boundMargin * worst->localError.bound : pair.tolerance);
    }
    if (tolerances.empty()) {
        const OutcomeTable &table = *evaluation.outcomes;
        tolerances.push_back(static_cast<float>(getOutcomeRanges(table.precision, table.isTrained).output));
    }
    const auto upperDecile = tolerances.begin() + (std::ssize(tolerances) - 1) * 9 / 10;
    std::ranges::nth_element(tolerances, upperDecile);
    evaluation.detectionLimit = *upperDecile;
    evaluation.sensitivity
        = (hasElementErrors
               ? TranslatableMessage::tr("A fault below about %1 in one call may not show.")
               : TranslatableMessage::tr("Statistics only: a fault that changes a call's statistics by less than about "
                                         "%1, or only permutes elements, may not show."))
              .arg(formatPercentage(evaluation.detectionLimit));
}

} // namespace driftscope
