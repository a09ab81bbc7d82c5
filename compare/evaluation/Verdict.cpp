// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/evaluation/Verdict.h"

#include "base/Parallel.h"
#include "base/ParallelIds.h"
#include "compare/evaluation/OutcomeVerdict.h"
#include "compare/evaluation/RecomputationCoverage.h"
#include "compare/metrics/ValueReader.h"
#include "compare/outcomes/OutcomeFindings.h"
#include "compare/outcomes/UpdatePhase.h"
#include "model/Generation.h"
#include "model/InputKind.h"
#include "model/RecordLoss.h"
#include "model/TokenAlignment.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace driftscope {
namespace {

// A "match" needs at least these shares to have been compared.
constexpr double minCoveredShare = 0.5;
constexpr double minShareOfPairedTensors = 0.5;
constexpr double minShareOfAllTensors = 0.1; // Few have a partner where only enclosing modules are paired.
constexpr double longestUncoveredTail = 0.05;

/// How much of one side no comparison reaches: neither the node itself nor a module around it is paired.
struct Uncovered
{
    std::size_t considered = 0;
    std::size_t nodes = 0;
    std::size_t tail = 0; ///< After the last covered node, as when the other run was killed.
    bool isTailPostprocessing = true; ///< The tail holds only forward API calls outside any module.
};

bool countsAsNode(const Dump &dump, NodeId node)
{
    return dump.nodes[node].hasRecord || dump.mode == DumpMode::Structure;
}

/// A copy must be covered like any other node, but the reported counts have each record once.
bool countsAsRecord(const Dump &dump, NodeId node)
{
    return countsAsNode(dump, node) && !dump.nodes[node].isCopy;
}

Uncovered findUncovered(const Alignment &alignment, const Dump &dump, const Table<NodeId, AlignedNodeId> &getPair,
                        const Generation *generation)
{
    Table<NodeId, std::uint8_t> isCovered(dump.nodes.size());
    for (const NodeId node : dump.tree.topDown()) {
        const NodeId parent = dump.tree.parent(node);
        const AlignedNode &pair = alignment.pairs[getPair[node]];
        const bool hasComparedResult
            = pair.isPaired() && !pair.rows.empty() && alignment.rows[pair.rows[pair.rows.count - 1]].isPaired();
        const bool enclosesAll = hasComparedResult && dump.nodes[node].kind == NodeKind::Module;
        // 2 passes the cover on to the children; 1 is for the node alone.
        isCovered[node] = enclosesAll || (parent && isCovered[parent] == 2) ? 2
            : pair.isPaired() || pair.reason == PairReason::Decomposed      ? 1
                                                                            : 0;
    }
    const Table<NodeId, UpdatePhase> phases = findUpdatePhases(dump);
    Uncovered uncovered;
    for (const NodeId node : dump.nodes.ids()) {
        const AlignedNode &pair = alignment.pairs[getPair[node]];
        const bool isLeftOutByRule = !pair.isPaired() && pair.reason == PairReason::Mapping;
        if (!countsAsNode(dump, node) || isLeftOutByRule)
            continue;
        // The update is compared through its hyperparameters and the next step's weights.
        if (!pair.isPaired() && phases[node] != UpdatePhase::None)
            continue;
        // After a divergent token, the runs can generate sequences of different lengths.
        const GenerationStep *step = generation != nullptr ? generation->findStep(getPair[node]) : nullptr;
        if (step != nullptr && step->followsDivergence)
            continue;
        ++uncovered.considered;
        uncovered.nodes += isCovered[node] == 0 ? 1 : 0;
        uncovered.tail = isCovered[node] == 0 ? uncovered.tail + 1 : 0;
        const bool isPostprocessing = dump.nodes[node].kind == NodeKind::Api
            && dump.nodes[node].direction == Direction::Forward && !dump.tree.parent(node);
        uncovered.isTailPostprocessing = uncovered.tail == 0 || (uncovered.isTailPostprocessing && isPostprocessing);
    }
    return uncovered;
}

Coverage countCoverage(const RuleInput &ruleInput, const Evaluation &evaluation)
{
    const Alignment &alignment = ruleInput.alignment;
    Coverage coverage;
    countRecomputedCalls(ruleInput, coverage);
    const auto countNodes = [&] {
        for (const NodeId node : alignment.bench->nodes.ids())
            coverage.benchNodes += countsAsRecord(*alignment.bench, node) ? 1 : 0;
        for (const NodeId node : alignment.target->nodes.ids()) {
            if (countsAsRecord(*alignment.target, node)) {
                ++coverage.targetNodes;
                coverage.pairedNodes += alignment.pairs[alignment.pairOfTarget[node]].isPaired() ? 1 : 0;
            }
        }
        for (const AlignedNodeId pair : alignment.pairs.ids()) {
            if (countsAsRecord(alignment.getPrimaryDump(pair), alignment.getPrimaryNodeId(pair)))
                ++coverage.nodesByStatus[static_cast<std::size_t>(evaluation.pairs[pair].status)];
        }
    };
    std::vector<AlignedValueId> tensors;
    const auto isCountedTensor = [&](AlignedValueId row) {
        return alignment.rows[row].target && !alignment.rows[row].isCovered
            && alignment.getPrimaryValue(row).isTensor();
    };
    parallelInvoke({countNodes, [&] { tensors = parallelFilterIds(alignment.rows.ids(), isCountedTensor); }});
    coverage.tensors = tensors.size();
    const auto hasError = [&](AlignedValueId row) { return !std::isnan(evaluation.rows[row].error); };
    coverage.comparedTensors = parallelCountIf(tensors, hasError);
    coverage.measuredTensors = parallelCountIf(
        tensors, [&](AlignedValueId row) { return hasError(row) && ruleInput.measurements.measured(row); });
    return coverage;
}

std::size_t countPairedTensors(const Alignment &alignment)
{
    return parallelCountIf(alignment.rows, [&](const AlignedValue &row) {
        return row.isPaired() && row.tokenScope != TokenScope::Incomparable
            && alignment.target->values[row.target].isTensor();
    });
}

bool exceedsShare(std::size_t part, double share, std::size_t whole)
{
    return static_cast<double>(part) > share * static_cast<double>(whole);
}

/// A single run is checked for NaN through its statistics or its tensors, unless the collector did that itself.
bool lacksNumbers(const Dump &dump)
{
    if (dump.task != "statistics" && dump.task != "tensor")
        return false;
    std::size_t tensorCount = 0;
    std::size_t checkedCount = 0;
    for (const ValueId id : dump.values.ids()) {
        const Value &value = dump.values[id];
        if (value.isTensor() && isInexact(value.dtype) && isProduced(value.role)
            && dump.getShape(id).elementCount > 0) {
            ++tensorCount;
            checkedCount += value.statistic(Statistic::Max) || hasElements(dump, id) ? 1 : 0;
        }
    }
    return tensorCount > 0 && !exceedsShare(checkedCount, minShareOfPairedTensors, tensorCount);
}

/// Whether the runs are known to end in the same result, so that later calls of one run only report on it.
bool endsInAgreement(const Alignment &alignment, const OutcomeTable &table)
{
    return table.getAgreement() == Agreement::Agree && std::ranges::any_of(table.outcomes, [&](const Outcome &outcome) {
               return outcome.kind == OutcomeKind::Loss
                   || (outcome.kind == OutcomeKind::Output
                       && alignment.getPrimaryNode(outcome.pair).kind == NodeKind::Module);
           });
}

bool isIdenticalThroughout(const Evaluation &evaluation)
{
    const Coverage &coverage = evaluation.coverage;
    return coverage.pairedNodes >= std::max(coverage.targetNodes, coverage.benchNodes)
        && std::ranges::none_of(evaluation.rows, [](const RowEvaluation &row) { return row.error > 0; });
}

/// Why the absence of findings proves nothing, or an empty text if it does.
TranslatableMessage findInconclusiveReason(const RuleInput &ruleInput, const Evaluation &evaluation)
{
    const Coverage &coverage = evaluation.coverage;
    const Alignment &alignment = ruleInput.alignment;
    // An error of the alignment that names no file is about the pairing itself.
    for (const Diagnostic &diagnostic : alignment.diagnostics) {
        if (diagnostic.severity == Severity::Error && diagnostic.file.empty())
            return diagnostic.message;
    }
    if (hasLostData(ruleInput))
        return TranslatableMessage::tr("No divergence was found, but part of the dumps could not be read.");
    if (holdsTextValues(*alignment.target))
        return {}; // Their rule sets report what they could not compare.
    if (alignment.mode() == DumpMode::Structure)
        return TranslatableMessage::tr(
            "A structure dump holds no values. Dump with the task \"statistics\" to compare numbers.");
    if (alignment.tokens && !alignment.tokens->inconclusiveReason.empty())
        return alignment.tokens->inconclusiveReason;
    if (coverage.tensors == 0)
        return TranslatableMessage::tr("The target's dump holds no tensors.");
    if (alignment.isSingleRun() && lacksNumbers(*alignment.target))
        return TranslatableMessage::tr(
            "Most tensors have neither statistics nor files, so they could not be checked for "
            "NaN. Dump with the task \"statistics\" on a device that computes values.");
    const auto error = std::ranges::find(evaluation.diagnostics, Severity::Error, &Diagnostic::severity);
    if (error != evaluation.diagnostics.end())
        return error->message;
    if (alignment.isSingleRun())
        return {};

    const Generation *generation = getOutcomes(evaluation.outcomes).generation.get();
    if (generation != nullptr && !generation->inconclusiveReason.empty())
        return generation->inconclusiveReason;
    Uncovered target;
    Uncovered bench;
    std::size_t pairedTensorCount = 0;
    parallelInvoke({[&] { target = findUncovered(alignment, *alignment.target, alignment.pairOfTarget, generation); },
                    [&] { bench = findUncovered(alignment, *alignment.bench, alignment.pairOfBench, generation); },
                    [&] { pairedTensorCount = countPairedTensors(alignment); }});
    if (exceedsShare(target.nodes, 1 - minCoveredShare, target.considered)
        || exceedsShare(bench.nodes, 1 - minCoveredShare, bench.considered)) {
        return TranslatableMessage::tr(
                   "Too little was paired: %1 of the target's %2 %{node|nodes}, with %3 on the bench.")
            .arg(coverage.pairedNodes)
            .arg(coverage.targetNodes)
            .arg(coverage.benchNodes);
    }
    if (!exceedsShare(coverage.comparedTensors, minShareOfAllTensors, coverage.tensors)
        || !exceedsShare(coverage.comparedTensors, minShareOfPairedTensors, pairedTensorCount)) {
        return TranslatableMessage::tr("Only %1 of %2 %{tensor|tensors} could be compared.")
            .arg(coverage.comparedTensors)
            .arg(coverage.tensors);
    }
    // Neither the outcomes nor the update settings of a sorted dump can stand in for calls that differ.
    if (evaluation.outcomes && evaluation.rules < RuleSetKind::Msprobe
        && (hasLostOrder(*alignment.target) || hasLostOrder(*alignment.bench)) && !isIdenticalThroughout(evaluation)) {
        return TranslatableMessage::tr("The runs are not identical, and a dump whose records were sorted by name does "
                                       "not show whether rounding explains that. Use the file as msprobe wrote it.");
    }
    const OutcomeTable &outcomes = getOutcomes(evaluation.outcomes);
    const auto hasUncomparedTail = [&](const Uncovered &run) {
        return exceedsShare(run.tail, longestUncoveredTail, run.considered)
            && !(run.isTailPostprocessing && endsInAgreement(alignment, outcomes));
    };
    if (hasUncomparedTail(target))
        return TranslatableMessage::tr(
                   "The bench ends early: the target's last %{1:node was|%1 nodes were} not compared.")
            .arg(target.tail);
    if (hasUncomparedTail(bench))
        return TranslatableMessage::tr(
                   "The target ends early: the bench's last %{1:node was|%1 nodes were} not compared.")
            .arg(bench.tail);
    if (evaluation.rules >= RuleSetKind::Msprobe)
        return {};
    const auto uncompared = std::ranges::find(outcomes.outcomes, Agreement::Unknown, &Outcome::agreement);
    if (uncompared != outcomes.outcomes.end())
        return describeUncomparedOutcome(*uncompared);
    return outcomes.hasUncomparedOptimizer ? describeUncomparedOptimizer() : TranslatableMessage();
}

} // namespace

bool hasLostData(const RuleInput &ruleInput)
{
    const auto isLoss = [](const Diagnostic &diagnostic) { return diagnostic.severity == Severity::Error; };
    const Alignment &alignment = ruleInput.alignment;
    return std::ranges::any_of(alignment.target->diagnostics, isLoss)
        || std::ranges::any_of(alignment.bench->diagnostics, isLoss)
        || std::ranges::any_of(alignment.diagnostics, isLoss)
        || std::ranges::any_of(ruleInput.measurements.diagnostics, isLoss);
}

void computeVerdict(const RuleInput &ruleInput, const Suppressions &suppressions, Evaluation &evaluation)
{
    std::vector<Finding> &findings = evaluation.findings;
    std::erase_if(findings, [](const Finding &finding) { return finding.kind == FindingKind::Outcome; });
    for (Finding &finding : findings)
        applySuppressions(suppressions, finding);
    addOutcomeFinding(ruleInput.alignment, suppressions, evaluation);
    std::ranges::stable_partition(findings, [](const Finding &finding) { return !finding.isSuppressed; });
    evaluation.coverage = countCoverage(ruleInput, evaluation);
    evaluation.inconclusiveReason = findInconclusiveReason(ruleInput, evaluation);
    computeSensitivity(ruleInput.alignment, ruleInput.recomputation, evaluation);
    if (!evaluation.findings.empty() && !evaluation.findings.front().isSuppressed) {
        evaluation.verdict = Verdict::Diverged;
        evaluation.headline = evaluation.findings.front().summary;
    } else if (!evaluation.inconclusiveReason.empty()) {
        evaluation.verdict = Verdict::Inconclusive;
        evaluation.headline = evaluation.inconclusiveReason;
    } else {
        evaluation.verdict = Verdict::Match;
        if (!evaluation.findings.empty())
            evaluation.headline = TranslatableMessage::tr("Every finding is suppressed.");
        else if (evaluation.headline.empty())
            evaluation.headline = TranslatableMessage::tr("No compared value violates a rule.");
    }
}

} // namespace driftscope
