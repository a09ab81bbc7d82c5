// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/SummaryMessages.h"

#include "model/ComparisonReport.h"
#include "model/InputKind.h"
#include "model/NumberPhrases.h"
#include "model/Outcome.h"
#include "model/Suppression.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <utility>

namespace driftscope {
namespace {

TranslatableMessage describeWeights(Agreement weights)
{
    if (weights == Agreement::Unknown)
        return TranslatableMessage::tr("The weights could not be checked.");
    return weights == Agreement::Agree ? TranslatableMessage::tr("The weights agree.")
                                       : TranslatableMessage::tr("The weights differ.");
}

/// Empty for a run with a single step.
TranslatableMessage describeWeightsByStep(const ComparisonReport &report)
{
    std::map<int, Agreement> agreementOfStep;
    for (const DumpPairSummary &summary : report.dumpPairs) {
        Agreement &agreement = agreementOfStep[summary.dumpPair.step().value_or(0)];
        agreement = std::max(agreement, summary.weights);
        for (const Outcome &outcome : getOutcomes(summary.outcomes).outcomes) {
            if (outcome.kind == OutcomeKind::Weights)
                agreement = std::max(agreement, outcome.agreement);
        }
    }
    if (agreementOfStep.size() < 2)
        return {};
    // Weights that have diverged stay so, although later steps tolerate more.
    std::optional<int> firstDivergedStep;
    for (const ReportFinding &entry : report.findings) {
        const Finding &finding = entry.finding;
        if (finding.step && (finding.kind == FindingKind::Weight || finding.kind == FindingKind::WeightUpdate))
            firstDivergedStep = std::min(*finding.step, firstDivergedStep.value_or(*finding.step));
    }
    std::map<Agreement, std::vector<int>> steps;
    for (const auto &[step, agreement] : agreementOfStep) {
        const bool hasDiverged = firstDivergedStep && step >= *firstDivergedStep && agreement != Agreement::Unknown;
        steps[hasDiverged || step == firstDivergedStep ? Agreement::Differ : agreement].push_back(step);
    }
    TranslatableMessage text;
    const auto append = [&](Agreement agreement, TranslatableMessage sentence) {
        if (!steps.contains(agreement))
            return;
        sentence = std::move(sentence).arg(describeSteps(steps[agreement]));
        text = text.empty() ? std::move(sentence) : TranslatableMessage::verbatim("%1 %2").arg(text).arg(sentence);
    };
    append(Agreement::Agree, TranslatableMessage::tr("The weights agree in %1."));
    append(Agreement::Differ, TranslatableMessage::tr("The weights differ in %1."));
    append(Agreement::Unknown, TranslatableMessage::tr("The weights could not be checked in %1."));
    return text;
}

TranslatableMessage describeComparison(const Outcome &outcome)
{
    constexpr int digits = 6;
    const bool isNorm = outcome.kind == OutcomeKind::Output || outcome.kind == OutcomeKind::Weights;
    if (std::isnan(outcome.relativeError) && (outcome.benchRow || std::isnan(outcome.target)))
        return outcome.isTargetNonFinite ? TranslatableMessage::tr("NaN or Inf")
                                         : TranslatableMessage::tr("not compared");
    if (std::isnan(outcome.relativeError))
        return (isNorm ? TranslatableMessage::tr("norm %1") : TranslatableMessage::verbatim("%1"))
            .arg(outcome.target, digits);
    TranslatableMessage text
        = (isNorm ? TranslatableMessage::tr("norm %1, bench %2") : TranslatableMessage::tr("%1, bench %2"))
              .arg(outcome.target, digits)
              .arg(outcome.bench, digits);
    text = (outcome.relativeError > outcome.tolerance ? TranslatableMessage::tr("%1; error %2, above the limit of %3")
                                                      : TranslatableMessage::tr("%1; error %2, within the limit of %3"))
               .arg(std::move(text))
               .arg(outcome.isMedian ? TranslatableMessage::tr("%1 for the median parameter")
                                           .arg(formatPercentage(outcome.relativeError))
                                     : formatPercentage(outcome.relativeError))
               .arg(formatPercentage(outcome.tolerance));
    if (outcome.top1Agreement)
        text = TranslatableMessage::tr("%1; top-1 agreement %2")
                   .arg(std::move(text))
                   .arg(formatPercentage(*outcome.top1Agreement));
    if (outcome.updateError)
        text = TranslatableMessage::tr("%1; median update error %2")
                   .arg(std::move(text))
                   .arg(formatPercentage(*outcome.updateError));
    return text;
}

/// Keeps the outcome of each kind that says most about the run.
class OutcomeSelection
{
public:
    void addOutcomes(const OutcomeTable &table, const TranslatableMessage &location)
    {
        for (const Outcome &outcome : table.outcomes) {
            auto &selected = m_selected[outcome.kind];
            if (!selected.first || getOutcomePriority(outcome) > getOutcomePriority(*selected.first))
                selected = {&outcome, location};
        }
    }

    std::vector<TranslatableMessage> describeAll(Verdict verdict, const TranslatableMessage &sensitivity) const
    {
        std::vector<TranslatableMessage> sentences;
        for (const auto &[kind, selected] : m_selected) {
            const auto &[outcome, location] = selected;
            sentences.push_back(TranslatableMessage::tr("%1: %2.")
                                    .arg(location.empty()
                                             ? describe(kind)
                                             : TranslatableMessage::tr("%1 (%2)").arg(describe(kind)).arg(location))
                                    .arg(describeComparison(*outcome)));
        }
        if (verdict == Verdict::Match && !sensitivity.empty())
            sentences.push_back(sensitivity);
        return sentences;
    }

private:
    std::map<OutcomeKind, std::pair<const Outcome *, TranslatableMessage>> m_selected;
};

std::vector<TranslatableMessage> describePairing(const Coverage &coverage, const TranslatableMessage &preconditions)
{
    if (coverage.benchNodes == 0) {
        return {TranslatableMessage::tr("The target has %1 %{node|nodes} and %2 %{tensor|tensors}. There is no bench "
                                        "data to compare them with.")
                    .arg(coverage.targetNodes)
                    .arg(coverage.tensors)};
    }
    TranslatableMessage pairing
        = TranslatableMessage::tr("Paired %1 of the target's %2 %{node|nodes}; the bench has %3.")
              .arg(coverage.pairedNodes)
              .arg(coverage.targetNodes)
              .arg(coverage.benchNodes);
    if (coverage.tensors == 0)
        return {std::move(pairing)};
    std::vector<TranslatableMessage> sentences = {
        std::move(pairing),
        (coverage.measuredTensors == 0
             ? TranslatableMessage::tr("Compared %1 of %2 %{tensor|tensors}, none of them element by element.")
             : TranslatableMessage::tr("Compared %1 of %2 %{tensor|tensors}, %3 of them element by element."))
            .arg(coverage.comparedTensors)
            .arg(coverage.tensors)
            .arg(coverage.measuredTensors),
    };
    if (!preconditions.empty())
        sentences.push_back(preconditions);
    return sentences;
}

TranslatableMessage describePreconditions(Agreement inputs, const TranslatableMessage &weights)
{
    return TranslatableMessage::verbatim("%1 %2").arg(describeInputs(inputs)).arg(weights);
}

std::vector<TranslatableMessage> describeCoverage(const Coverage &coverage, const TranslatableMessage &preconditions)
{
    std::vector<TranslatableMessage> sentences = describePairing(coverage, preconditions);
    if (coverage.recomputedNodes > 0 || coverage.apiCalls > 0) {
        sentences.push_back(
            (coverage.apiCalls == 0
                 ? TranslatableMessage::tr("Recomputed %3 module %{record|records} in float64.")
                 : TranslatableMessage::tr(
                       "Recomputed %1 of %2 API %{call|calls} and %3 module %{record|records} in float64."))
                .arg(coverage.recomputedApiCalls)
                .arg(coverage.apiCalls)
                .arg(coverage.recomputedNodes - coverage.recomputedApiCalls));
    }
    if (!coverage.skippedOperators.empty())
        sentences.push_back(describeSkippedOperators(coverage.skippedOperators));
    return sentences;
}

} // namespace

TranslatableMessage describeInputs(Agreement inputs)
{
    if (inputs == Agreement::Unknown)
        return TranslatableMessage::tr("The inputs could not be checked.");
    return inputs == Agreement::Agree ? TranslatableMessage::tr("The inputs agree.")
                                      : TranslatableMessage::tr("The inputs differ.");
}

TranslatableMessage describeSkippedOperators(std::vector<SkippedOperator> skipped)
{
    constexpr std::size_t maxListedCount = 4;
    std::ranges::stable_sort(skipped, std::greater(), &SkippedOperator::callCount);
    TranslatableMessage list;
    for (const SkippedOperator &entry : std::span(skipped).first(std::min(skipped.size(), maxListedCount))) {
        TranslatableMessage item = TranslatableMessage::verbatim("%1 × %2 (%3)")
                                       .arg(entry.callCount)
                                       .arg(entry.name)
                                       .arg(describe(entry.reason));
        list = list.empty() ? std::move(item) : TranslatableMessage::verbatim("%1, %2").arg(list).arg(std::move(item));
    }
    if (skipped.size() <= maxListedCount)
        return TranslatableMessage::tr("Not recomputed: %1.").arg(std::move(list));
    return TranslatableMessage::tr("Not recomputed: %1, and %2 more %{operator|operators}.")
        .arg(std::move(list))
        .arg(skipped.size() - maxListedCount);
}

double getOutcomePriority(const Outcome &outcome)
{
    constexpr double uncomparedPriority = 3; // Above every relative error.
    if (outcome.agreement == Agreement::Differ || (outcome.isTargetNonFinite && outcome.agreement != Agreement::Agree))
        return HUGE_VAL;
    return std::isnan(outcome.relativeError) ? uncomparedPriority : outcome.relativeError;
}

std::vector<TranslatableMessage> describeOutcomes(const ComparisonReport &report)
{
    OutcomeSelection selection;
    for (const DumpPairSummary &summary : report.dumpPairs) {
        selection.addOutcomes(getOutcomes(summary.outcomes),
                              report.dumpPairs.size() > 1
                                  ? describeLocation(summary.dumpPair.step(), summary.dumpPair.rank())
                                  : TranslatableMessage());
    }
    return selection.describeAll(report.verdict, report.sensitivity);
}

std::vector<TranslatableMessage> describeComparability(const Coverage &coverage, Agreement inputs, Agreement weights)
{
    return describeCoverage(coverage, describePreconditions(inputs, describeWeights(weights)));
}

TranslatableMessage describeRunWeights(const ComparisonReport &report)
{
    TranslatableMessage byStep = describeWeightsByStep(report);
    return byStep.empty() ? describeWeights(report.weights) : std::move(byStep);
}

std::vector<TranslatableMessage> describeComparability(const ComparisonReport &report)
{
    const bool hasNamedTensors = std::ranges::any_of(report.dumpPairs, [](const DumpPairSummary &summary) {
        const auto isNamed = [](const DumpSource &source) { return getInputKind(source) == InputKind::NamedTensors; };
        return std::ranges::any_of(summary.dumpPair.target, isNamed)
            || std::ranges::any_of(summary.dumpPair.bench, isNamed);
    });
    if (!hasNamedTensors)
        return describeCoverage(report.coverage, describePreconditions(report.inputs, describeRunWeights(report)));
    // Named tensors have no inputs, and need not be weights.
    return describeCoverage(report.coverage,
                            report.weights == Agreement::Unknown ? TranslatableMessage() : describeRunWeights(report));
}

TranslatableMessage describeLocation(std::optional<int> step, std::optional<int> rank)
{
    if (step && rank)
        return TranslatableMessage::tr("step %1, rank %2").arg(*step).arg(*rank);
    if (step)
        return TranslatableMessage::tr("step %1").arg(*step);
    return rank ? TranslatableMessage::tr("rank %1").arg(*rank) : TranslatableMessage();
}

std::string describeSource(const SourceLine &source)
{
    if (source.file.empty())
        return {};
    return source.file + ':' + std::to_string(source.line) + (source.code.empty() ? "" : "  " + source.code);
}

TranslatableMessage describeKind(const Finding &finding)
{
    if (finding.acceptedError && !finding.isSuppressed) {
        return TranslatableMessage::tr("%1 (suppressed only up to an error of %2)")
            .arg(describe(finding.kind))
            .arg(formatPercentage(maxSuppressedErrorGrowth * *finding.acceptedError));
    }
    return finding.isSuppressed ? TranslatableMessage::tr("%1 (suppressed)").arg(describe(finding.kind))
                                : describe(finding.kind);
}

Diagnostics sortBySeverity(Diagnostics problems)
{
    std::stable_sort(problems.begin(), problems.end(),
                     [](const Diagnostic &left, const Diagnostic &right) { return left.severity > right.severity; });
    return problems;
}

TranslatableMessage describeSeverity(Severity severity)
{
    if (severity == Severity::Info)
        return TranslatableMessage::tr("Note");
    return severity == Severity::Warning ? TranslatableMessage::tr("Warning") : TranslatableMessage::tr("Error");
}

std::string describeProblem(const Diagnostic &diagnostic)
{
    return (diagnostic.file.empty() ? "" : diagnostic.file + ": ") + diagnostic.message.toUtf8();
}

} // namespace driftscope
