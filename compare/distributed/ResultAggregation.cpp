// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/ResultAggregation.h"

#include "compare/diagnosis/HarmlessDifferences.h"
#include "compare/distributed/CommunicationAttribution.h"
#include "compare/distributed/CrossStepAttribution.h"
#include "compare/distributed/MonitorRankAttribution.h"
#include "compare/distributed/OutcomeAttribution.h"
#include "compare/distributed/Replicas.h"
#include "compare/distributed/WeightUpdates.h"
#include "compare/outcomes/OutcomeFindings.h"
#include "model/NumberPhrases.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

namespace driftscope {
namespace {

/// A cause is named in its earliest step, on the first rank that has this share of its largest error there.
constexpr double minShareOfLargestError = 0.1;
/// A finding below this share of the greatest importance is listed after the others, even if its step is earlier.
constexpr double minShareOfLargestImportance = 0.001;

bool hasMeasuredUpdate(const DumpPairSummary &summary)
{
    return std::ranges::any_of(getOutcomes(summary.outcomes).outcomes,
                               [](const Outcome &outcome) { return outcome.updateError.has_value(); });
}

/// Sets the element of @p findings for each dump pair of @p series whose weights were updated differently.
void checkWeightUpdates(ComparisonReport &result, const StepSeries &series, const Suppressions &suppressions,
                        std::vector<std::optional<Finding>> &findings)
{
    std::map<std::optional<int>, std::size_t> previousOfRank;
    bool isAnyMeasured = false;
    for (const std::size_t index : series | std::views::join) {
        DumpPairSummary &summary = result.dumpPairs[index];
        const auto [previous, isFirst] = previousOfRank.try_emplace(summary.dumpPair.rank(), index);
        if (isFirst || summary.isUnreadable)
            continue;
        std::optional<Finding> finding
            = checkWeightUpdate(summary, result.dumpPairs[std::exchange(previous->second, index)]);
        isAnyMeasured = isAnyMeasured || hasMeasuredUpdate(summary);
        if (finding && result.rules < RuleSetKind::Msprobe) {
            applySuppressions(suppressions, *finding);
            findings[index] = std::move(finding);
        }
    }
    // The weights have now shown what the optimizer's calls could not.
    const TranslatableMessage uncompared = describeUncomparedOptimizer();
    for (const std::size_t index : series | std::views::join) {
        DumpPairSummary &summary = result.dumpPairs[index];
        if (!isAnyMeasured || summary.trace.inconclusiveReason != uncompared)
            continue;
        summary.trace.inconclusiveReason = {};
        if (summary.verdict == Verdict::Inconclusive) {
            summary.verdict = Verdict::Match;
            summary.headline = TranslatableMessage::tr("Every difference is within rounding tolerance.");
        }
    }
}

void diagnoseSteps(ComparisonReport &result, CausalGraph &causalGraph, const Suppressions &suppressions)
{
    std::vector<std::optional<Finding>> updateFindings(result.dumpPairs.size());
    for (const StepSeries &series : groupIntoSteps(result.dumpPairs)) {
        if (result.dumpPairs[series.front().front()].dumpPair.target.front().isTimeSeries) {
            attributeToEarlierRanks(causalGraph, series.front());
            continue;
        }
        checkWeightUpdates(result, series, suppressions, updateFindings);
        std::optional<Diagnostic> reorderedSum;
        for (std::size_t step = 0; step < series.size(); ++step) {
            std::vector<CommunicationLink> links = linkCalls(result.dumpPairs, series[step]);
            attributeToEarlierSteps(causalGraph, series[step], std::span(series).first(step), updateFindings);
            attributeToCommunication(causalGraph, series[step], links);
            if (result.rules == RuleSetKind::Rounding || result.rules == RuleSetKind::Exact) {
                checkReplicatedWeights(causalGraph, series[step], step > 0 ? series[step - 1] : StepDumpPairs());
                checkCollectiveResults(causalGraph, links);
            }
            if (!reorderedSum)
                reorderedSum = findReorderedSum(result, links);
            std::ranges::move(links, std::back_inserter(result.links));
        }
        if (reorderedSum)
            result.diagnostics.push_back(std::move(*reorderedSum));
        for (const std::size_t dumpPairIndex : series | std::views::join) {
            for (const std::size_t index : causalGraph.getEntries(dumpPairIndex))
                applySuppressions(suppressions, causalGraph[index].finding);
        }
        if (result.rules < RuleSetKind::Msprobe)
            attributeOutcomes(causalGraph, series, suppressions);
    }
}

/// "ranks 0, 1, in steps 1-4", without the ranks if the run has only one.
TranslatableMessage describeExtent(const ComparisonReport &result, const std::vector<int> &steps,
                                   const std::vector<int> &ranks)
{
    const std::optional<int> firstRank = result.dumpPairs.front().dumpPair.rank();
    const bool hasOneRank = result.dumpPairs.back().dumpPair.rank() == firstRank
        && std::ranges::count(ranks, firstRank.value_or(0)) == std::ssize(ranks);
    return hasOneRank ? describeSteps(steps)
                      : TranslatableMessage::tr("%1, in %2").arg(describeRanks(ranks)).arg(describeSteps(steps));
}

/// Lists each consequence with its cause, and credits the cause with what it explains.
void recordInheritance(ComparisonReport &result, CausalGraph &causalGraph)
{
    std::map<std::size_t, std::set<std::size_t>> heirsOf;
    for (std::size_t index = 0; index < causalGraph.size(); ++index) {
        const CausalGraphNode &entry = causalGraph[index];
        if (!entry.isExplained())
            continue;
        CausalGraphNode &root = causalGraph[causalGraph.findRoot(index)];
        InheritedFinding inherited{
            entry.dumpPairIndex, entry.index.value_or(0), Status::Rounding,
            TranslatableMessage::tr("Rounding on another rank or in an earlier step explains this.")};
        if (!root.isRounding) {
            inherited.status = Status::Inherited;
            inherited.reason = TranslatableMessage::tr("The error comes from %1 in %2.")
                                   .arg(root.finding.node)
                                   .arg(describeLocation(root.finding));
            root.finding.inheritedCount += 1 + entry.finding.repeats.size() + entry.finding.inheritedCount;
            heirsOf[causalGraph.findRoot(index)].insert(entry.dumpPairIndex);
        }
        std::size_t &origins = result.coverage.nodesByStatus[static_cast<std::size_t>(Status::Origin)];
        const std::size_t moved
            = entry.finding.kind == FindingKind::Outcome ? 0 : std::min(origins, 1 + entry.finding.repeats.size());
        origins -= moved;
        result.coverage.nodesByStatus[static_cast<std::size_t>(inherited.status)] += moved;
        result.inherited.push_back(std::move(inherited));
    }
    for (const auto &[root, heirs] : heirsOf) {
        if (heirs == std::set{causalGraph[root].dumpPairIndex})
            continue;
        std::vector<int> ranks;
        std::vector<int> steps;
        for (const std::size_t dumpPairIndex : heirs) {
            ranks.push_back(causalGraph.summary(dumpPairIndex).dumpPair.rank().value_or(0));
            steps.push_back(causalGraph.summary(dumpPairIndex)
                                .dumpPair.step()
                                .value_or(causalGraph[root].finding.step.value_or(0)));
        }
        causalGraph[root].finding.evidence.push_back(
            TranslatableMessage::tr("It propagates to %1.").arg(describeExtent(result, steps, ranks)));
    }
}

/// One finding for the entries that share a cause.
ReportFinding unite(const CausalGraph &causalGraph, const std::vector<std::size_t> &entries)
{
    const auto getStep = [&](std::size_t index) { return causalGraph[index].finding.step; };
    const std::optional<int> firstStep = getStep(std::ranges::min(entries, {}, getStep));
    double maxError = 0;
    for (const std::size_t index : entries)
        maxError = getStep(index) == firstStep ? std::max(maxError, causalGraph[index].finding.error) : maxError;
    const CausalGraphNode &first = causalGraph[*std::ranges::min_element(entries, {}, [&](std::size_t index) {
        const Finding &finding = causalGraph[index].finding;
        return std::tuple(finding.step, finding.error < minShareOfLargestError * maxError, finding.rank);
    })];
    ReportFinding united{first.finding, first.dumpPairIndex, first.index};
    if (entries.size() == 1)
        return united;
    std::vector<int> ranks;
    std::vector<int> steps;
    united.finding.inheritedCount = 0;
    for (const std::size_t index : entries) {
        const Finding &finding = causalGraph[index].finding;
        ranks.push_back(finding.rank.value_or(0));
        steps.push_back(finding.step.value_or(0));
        united.finding.importance = std::max(united.finding.importance, finding.importance);
        united.finding.inheritedCount += finding.inheritedCount;
    }
    united.finding.evidence.push_back(
        TranslatableMessage::tr("The same cause affects %1.").arg(describeExtent(causalGraph.result(), steps, ranks)));
    return united;
}

std::vector<ReportFinding> listCauses(const CausalGraph &causalGraph)
{
    std::vector<std::vector<std::size_t>> causes;
    std::map<std::tuple<std::string_view, int, bool>, std::size_t> causeOfKey;
    for (std::size_t dumpPairIndex = 0; dumpPairIndex < causalGraph.result().dumpPairs.size(); ++dumpPairIndex) {
        std::map<std::string_view, int> occurrences; // What one comparison kept apart stays apart.
        for (const std::size_t index : causalGraph.getEntries(dumpPairIndex)) {
            if (causalGraph[index].isExplained())
                continue;
            const std::string &key = causalGraph[index].finding.key;
            const std::size_t cause
                = causeOfKey
                      .try_emplace({key, occurrences[key]++, causalGraph[index].finding.isSuppressed}, causes.size())
                      .first->second;
            causes.resize(std::max(causes.size(), cause + 1));
            causes[cause].push_back(index);
        }
    }
    std::vector<ReportFinding> findings;
    findings.reserve(causes.size());
    for (const std::vector<std::size_t> &entries : causes)
        findings.push_back(unite(causalGraph, entries));
    if (causalGraph.result().dumpPairs.size() > 1) {
        // The importance of a monitor's finding already includes its step.
        const bool isTimeSeries = causalGraph.summary(0).dumpPair.target.front().isTimeSeries;
        double maxImportance = 0;
        for (const ReportFinding &entry : findings)
            maxImportance
                = entry.finding.isSuppressed ? maxImportance : std::max(maxImportance, entry.finding.importance);
        std::ranges::stable_sort(findings, {}, [&](const ReportFinding &entry) {
            const Finding &finding = entry.finding;
            return std::tuple(finding.isSuppressed, finding.importance < minShareOfLargestImportance * maxImportance,
                              isTimeSeries ? std::nullopt : finding.step, -finding.importance);
        });
    }
    return findings;
}

/// Sets a dump pair's standing from its findings as they now stand, whatever an earlier conclusion made of them.
void restateSummary(ComparisonReport &result, const CausalGraph &causalGraph, std::size_t dumpPairIndex)
{
    DumpPairSummary &summary = result.dumpPairs[dumpPairIndex];
    const CausalGraphNode *own = nullptr;
    const CausalGraphNode *foreign = nullptr;
    Status worst = Status::Rounding;
    for (const std::size_t index : causalGraph.getEntries(dumpPairIndex)) {
        const CausalGraphNode &root = causalGraph[causalGraph.findRoot(index)];
        if (root.isRounding)
            continue;
        const bool isOwn = !causalGraph[index].isExplained();
        worst = std::max(worst, isOwn ? Status::Origin : Status::Inherited);
        const CausalGraphNode *&best = isOwn ? own : foreign;
        if (!root.finding.isSuppressed && (!best || root.finding.importance > best->finding.importance))
            best = &root;
    }
    if (causalGraph.getEntries(dumpPairIndex).empty())
        return;
    // Under the threshold rule sets a finding can be a mere warning.
    summary.worst = result.rules >= RuleSetKind::Msprobe ? std::min(summary.worst, worst) : worst;
    summary.verdict = own || foreign ? Verdict::Diverged : Verdict::Match;
    if (foreign && (!own || foreign->finding.importance > own->finding.importance)) {
        summary.headline = TranslatableMessage::tr("Error is inherited from %1: %2")
                               .arg(describeLocation(foreign->finding))
                               .arg(foreign->finding.summary);
    } else if (own) {
        summary.headline = own->finding.summary;
    } else if (!summary.trace.inconclusiveReason.empty()) {
        summary.verdict = Verdict::Inconclusive;
        summary.headline = summary.trace.inconclusiveReason;
    } else {
        summary.headline = worst == Status::Rounding
            ? TranslatableMessage::tr("Every difference is within rounding tolerance.")
            : TranslatableMessage::tr("Every finding is suppressed.");
    }
}

/// Weights that part during training say nothing about whether the runs started alike.
void addUpSummaries(ComparisonReport &result)
{
    std::set<std::pair<Severity, std::string>> said;
    std::optional<int> firstStep = result.dumpPairs.front().dumpPair.step();
    std::optional<int> firstDivergedStep;
    for (const DumpPairSummary &summary : result.dumpPairs) {
        firstStep = std::min(firstStep, summary.dumpPair.step());
        if (summary.verdict == Verdict::Diverged && (!firstDivergedStep || summary.dumpPair.step() < firstDivergedStep))
            firstDivergedStep = summary.dumpPair.step();
    }
    for (const DumpPairSummary &summary : result.dumpPairs) {
        result.rules = std::max(result.rules, summary.rules);
        result.coverage += summary.coverage;
        result.inputs = std::max(result.inputs, summary.inputs);
        if (summary.dumpPair.step() == firstStep)
            result.weights = std::max(result.weights, summary.weights);
        // What names no file would read the same for every step and rank.
        std::ranges::copy_if(summary.diagnostics, std::back_inserter(result.diagnostics), [&](const Diagnostic &entry) {
            // After a divergence, the weights inherit its error.
            if (firstDivergedStep && summary.dumpPair.step() > firstDivergedStep
                && isUncountedDifference(entry.message))
                return false;
            return !entry.file.empty() || said.emplace(entry.severity, entry.message.toUtf8()).second;
        });
    }
}

/// The match of several dump pairs is only as good as that of the one with the largest error and detection limit.
void summarizeMatch(ComparisonReport &result)
{
    const auto findLargest = [&](float DumpPairSummary::*field) -> const DumpPairSummary & {
        return *std::ranges::max_element(
            result.dumpPairs, {}, [&](const DumpPairSummary &summary) { return std::fmax(summary.*field, -1.0F); });
    };
    result.sensitivity = findLargest(&DumpPairSummary::detectionLimit).sensitivity;
    if (result.verdict != Verdict::Match || result.dumpPairs.size() == 1)
        return;
    result.headline = result.findings.empty() ? findLargest(&DumpPairSummary::maxError).headline
                                              : TranslatableMessage::tr("Every finding is suppressed.");
    double maxError = 0;
    bool hasTraining = false;
    for (const DumpPairSummary &summary : result.dumpPairs) {
        const OutcomeTable &table = getOutcomes(summary.outcomes);
        maxError = std::max(maxError, table.getMaxError());
        hasTraining = hasTraining
            || (table.isTrained && !table.parameters.empty() && !summary.dumpPair.bench.empty()
                && summary.dumpPair.step() != result.dumpPairs.front().dumpPair.step());
    }
    if (maxError > 0 && result.findings.empty()) {
        result.headline = TranslatableMessage::tr("All %1 steps and ranks match: their outcomes differ by at most %2.")
                              .arg(result.dumpPairs.size())
                              .arg(formatPercentage(maxError));
    }
    if (hasTraining && std::ranges::none_of(result.dumpPairs, hasMeasuredUpdate)) {
        result.sensitivity = TranslatableMessage::verbatim("%1 %2")
                                 .arg(result.sensitivity)
                                 .arg(TranslatableMessage::tr("The weights change by less than their rounding error, "
                                                              "so a wrong update would not show in them."));
    } else if (hasTraining) {
        result.sensitivity
            = TranslatableMessage::verbatim("%1 %2")
                  .arg(result.sensitivity)
                  .arg(TranslatableMessage::tr(
                           "A wrong update that moves a weight by less than %1 of its value may not show.")
                           .arg(formatPercentage(
                               computeUpdateResolution(getOutcomes(result.dumpPairs.back().outcomes)))));
    }
}

void setVerdict(ComparisonReport &result)
{
    const DumpPairSummary &worst = *std::ranges::max_element(result.dumpPairs, {}, &DumpPairSummary::verdict);
    result.verdict = worst.verdict;
    result.headline = worst.headline;
    summarizeMatch(result);
    const bool hasWeightFinding = std::ranges::any_of(result.findings, [](const ReportFinding &entry) {
        return entry.finding.kind == FindingKind::Weight || entry.finding.kind == FindingKind::WeightUpdate;
    });
    result.weights = hasWeightFinding ? Agreement::Differ : result.weights;
    const bool hasSeveralPlaces = result.dumpPairs.size() > 1 || worst.dumpPair.target.size() > 1;
    if (hasSeveralPlaces && !result.findings.empty() && !result.findings.front().finding.isSuppressed) {
        Finding first = result.findings.front().finding;
        if (worst.dumpPair.target.front().isTimeSeries)
            first.step.reset(); // Its summary names the step.
        result.headline = TranslatableMessage::tr("In %1: %2").arg(describeLocation(first)).arg(first.summary);
    }
    const auto error = std::ranges::find(result.diagnostics, Severity::Error, &Diagnostic::severity);
    if (result.verdict == Verdict::Match && error != result.diagnostics.end()) {
        result.verdict = Verdict::Inconclusive;
        result.headline = TranslatableMessage::tr("The compared data matches, but that does not prove a match. %1")
                              .arg(error->message);
    }
}

} // namespace

ComparisonReport aggregateResults(std::vector<DumpPairSummary> summaries, Diagnostics diagnostics,
                                  const Suppressions &suppressions, bool hasMissingParts)
{
    ComparisonReport result;
    result.dumpPairs = std::move(summaries);
    result.diagnostics = std::move(diagnostics);
    if (result.dumpPairs.empty()) {
        result.headline = TranslatableMessage::tr("Nothing was compared.");
        return result;
    }
    addUpSummaries(result);
    CausalGraph causalGraph(result);
    diagnoseSteps(result, causalGraph, suppressions);
    recordInheritance(result, causalGraph);
    result.findings = listCauses(causalGraph);
    if (result.dumpPairs.size() > 1) {
        for (std::size_t dumpPairIndex = 0; dumpPairIndex < result.dumpPairs.size(); ++dumpPairIndex)
            restateSummary(result, causalGraph, dumpPairIndex);
    }
    setVerdict(result);
    if (hasMissingParts) {
        result.verdict = Verdict::Inconclusive;
        result.headline
            = TranslatableMessage::tr("Parts of the run are missing, and a divergence could begin in one of them.");
    }
    return result;
}

} // namespace driftscope
