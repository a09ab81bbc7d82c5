// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/CrossRankAttribution.h"

#include <algorithm>

namespace driftscope {
namespace {

void setPairStatus(Evaluation &evaluation, AlignedNodeId pair, Status status)
{
    auto &counts = evaluation.coverage.nodesByStatus;
    std::size_t &before = counts[static_cast<std::size_t>(evaluation.pairs[pair].status)];
    if (before > 0) {
        --before;
        ++counts[static_cast<std::size_t>(status)];
    }
    evaluation.pairs[pair].status = status;
}

void demote(const Alignment &alignment, Evaluation &evaluation, AlignedNodeId pair, const InheritedFinding &inherited)
{
    if (!pair)
        return;
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        RowEvaluation &evaluate = evaluation.rows[row];
        if (evaluate.status == Status::Origin) {
            evaluate.status = inherited.status;
            evaluate.note = evaluation.notes.add({inherited.status, inherited.reason, {}});
        }
    }
    if (evaluation.pairs[pair].status == Status::Origin)
        setPairStatus(evaluation, pair, inherited.status);
}

/// With no origin left to inherit from, every difference is rounding.
void acquit(Evaluation &evaluation)
{
    for (RowEvaluation &row : evaluation.rows)
        row.status = row.status >= Status::Inherited ? Status::Rounding : row.status;
    for (const AlignedNodeId pair : evaluation.pairs.ids()) {
        if (evaluation.pairs[pair].status >= Status::Inherited)
            setPairStatus(evaluation, pair, Status::Rounding);
    }
}

void propagateWorstStatus(const Alignment &alignment, Evaluation &evaluation)
{
    for (NodeEvaluation &pair : evaluation.pairs) {
        if (pair.worstInside >= Status::Inherited || pair.status >= Status::Inherited)
            pair.worstInside = pair.status >= Status::Unpaired ? pair.status : Status::Rounding;
    }
    std::vector<AlignedNodeId> order = alignment.tree.topDown();
    std::ranges::reverse(order);
    for (const AlignedNodeId pair : order) {
        const Status inside = evaluation.pairs[pair].worstInside;
        if (const AlignedNodeId parent = alignment.tree.parent(pair); parent && inside >= Status::Inherited)
            evaluation.pairs[parent].worstInside = std::max(evaluation.pairs[parent].worstInside, inside);
    }
}

} // namespace

ComparisonPtr applyCrossRankAttribution(const ComparisonPtr &comparison, const ComparisonReport &result,
                                        std::size_t dumpPairIndex)
{
    const DumpPairSummary &summary = result.dumpPairs[dumpPairIndex];
    const std::vector<Finding> &evaluate = comparison->evaluation->findings;
    // A preview, or a comparison that was evaluated again, is not the one that the run was concluded from.
    const bool isConcluded
        = !comparison->isPreview && std::ranges::equal(evaluate, summary.findings, {}, &Finding::pair, &Finding::pair);
    if (result.dumpPairs.size() < 2 || !isConcluded
        || (evaluate.empty() && summary.worst != Status::Origin && summary.verdict == comparison->evaluation->verdict))
        return comparison;

    const Alignment &alignment = *comparison->alignment;
    Evaluation evaluation = *comparison->evaluation;
    std::vector<bool> isInherited(evaluate.size());
    for (const InheritedFinding &inherited : result.inherited) {
        if (inherited.dumpPairIndex != dumpPairIndex)
            continue;
        isInherited[inherited.finding] = true;
        demote(alignment, evaluation, evaluate[inherited.finding].pair, inherited);
        for (const AlignedNodeId repeat : evaluate[inherited.finding].repeats)
            demote(alignment, evaluation, repeat, inherited);
    }
    for (const ReportFinding &entry : result.findings) {
        if (entry.dumpPairIndex == dumpPairIndex && entry.index)
            evaluation.findings[*entry.index] = entry.finding;
        else if (entry.dumpPairIndex == dumpPairIndex)
            evaluation.findings.push_back(entry.finding);
    }
    std::vector<Finding> remaining;
    for (std::size_t index = 0; index < evaluation.findings.size(); ++index) {
        if (index >= evaluate.size() && evaluation.findings[index].pair)
            setPairStatus(evaluation, evaluation.findings[index].pair, Status::Origin);
        if (index >= evaluate.size() || !isInherited[index])
            remaining.push_back(std::move(evaluation.findings[index]));
    }
    evaluation.findings = std::move(remaining);
    if (summary.worst == Status::Rounding)
        acquit(evaluation);
    propagateWorstStatus(alignment, evaluation);
    evaluation.verdict = summary.verdict;
    evaluation.headline = summary.headline;
    evaluation.outcomes = summary.outcomes;

    auto restated = std::make_shared<Comparison>(*comparison);
    restated->evaluation = std::make_shared<const Evaluation>(std::move(evaluation));
    return restated;
}

} // namespace driftscope
