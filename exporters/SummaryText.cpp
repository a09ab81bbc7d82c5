// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/Escaping.h"
#include "exporters/GenerationSummary.h"
#include "exporters/Reports.h"
#include "exporters/SummaryMessages.h"
#include "model/TokenAlignment.h"

#include <algorithm>

namespace driftscope {
namespace {

constexpr std::size_t findingsOnTerminal = 5;
constexpr std::size_t evidenceOnTerminal = 3;
constexpr std::size_t problemsOnTerminal = 8;

void printLine(std::string &out, std::size_t indent, const TranslatableMessage &text)
{
    out.append(indent, ' ').append(escapeTerminalText(text.toUtf8())) += '\n';
}

void printFinding(std::string &out, std::size_t number, const Finding &finding, bool showsPlace)
{
    out += '\n';
    printLine(out, 0,
              TranslatableMessage::tr("%1. %2: %3").arg(number).arg(describeKind(finding)).arg(finding.summary));

    const TranslatableMessage position
        = showsPlace ? describeLocation(finding.step, finding.rank) : TranslatableMessage();
    printLine(out, 3,
              position.empty() ? TranslatableMessage::tr("Node:   %1").arg(finding.node)
                               : TranslatableMessage::tr("Node:   %1 (%2)").arg(finding.node).arg(position));
    if (!finding.targetSource.file.empty())
        printLine(out, 3, TranslatableMessage::tr("Target: %1").arg(describeSource(finding.targetSource)));
    if (!finding.benchSource.file.empty() && finding.benchSource != finding.targetSource)
        printLine(out, 3, TranslatableMessage::tr("Bench:  %1").arg(describeSource(finding.benchSource)));
    for (std::size_t index = 0; index < std::min(finding.evidence.size(), evidenceOnTerminal); ++index)
        printLine(out, 3, TranslatableMessage::verbatim("- %1").arg(finding.evidence[index]));
    if (!finding.advice.empty())
        printLine(out, 3, TranslatableMessage::tr("Try:    %1").arg(finding.advice));
}

/// For the step and rank whose log-probabilities differ most.
void printTokenAlignment(std::string &out, const ComparisonReport &result)
{
    const TokenAlignment *worst = nullptr;
    double maxDifference = -1;
    for (const DumpPairSummary &summary : result.dumpPairs) {
        if (!summary.tokens)
            continue;
        const double difference
            = summary.tokens->summarizeLogProbabilities().value_or(LogProbabilitySummary()).maxAbsoluteDifference;
        if (difference > maxDifference) {
            worst = summary.tokens.get();
            maxDifference = difference;
        }
    }
    if (!worst)
        return;
    for (const TranslatableMessage &sentence : {describeBatching(*worst), describeLogProbabilities(*worst)}) {
        if (!sentence.empty())
            printLine(out, 2, sentence);
    }
}

void printProblems(std::string &out, const Diagnostics &problems)
{
    if (problems.empty())
        return;
    out += '\n';
    for (std::size_t index = 0; index < std::min(problems.size(), problemsOnTerminal); ++index) {
        const Diagnostic &problem = problems[index];
        printLine(
            out, 0,
            TranslatableMessage::tr("%1: %2").arg(describeSeverity(problem.severity)).arg(describeProblem(problem)));
    }
    if (problems.size() > problemsOnTerminal)
        printLine(
            out, 0,
            TranslatableMessage::tr("Further notes: %1. --json lists all.").arg(problems.size() - problemsOnTerminal));
}

} // namespace

std::string formatSummaryText(const ComparisonReport &result)
{
    std::string out;
    printLine(out, 0, TranslatableMessage::tr("%1. %2").arg(describe(result.verdict)).arg(result.headline));
    if (result.dumpPairs.size() > 1) {
        const auto count = [&](Verdict verdict) {
            return std::ranges::count_if(result.dumpPairs,
                                         [&](const DumpPairSummary &summary) { return summary.verdict == verdict; });
        };
        printLine(
            out, 2,
            TranslatableMessage::tr("Of %1 steps and ranks, %2 diverged, %3 matched and %4 %{was|were} inconclusive.")
                .arg(result.dumpPairs.size())
                .arg(count(Verdict::Diverged))
                .arg(count(Verdict::Match))
                .arg(count(Verdict::Inconclusive)));
    }
    for (const TranslatableMessage &sentence : describeComparability(result))
        printLine(out, 2, sentence);
    for (const TranslatableMessage &sentence : describeOutcomes(result))
        printLine(out, 2, sentence);
    const std::vector<TranslatableMessage> generation = describeGeneration(result);
    for (std::size_t index = 0; index < generation.size(); ++index)
        printLine(out, index == 0 ? 2 : 4, generation[index]);
    printTokenAlignment(out, result);

    for (std::size_t index = 0; index < std::min(result.findings.size(), findingsOnTerminal); ++index) {
        const ReportFinding &found = result.findings[index];
        const bool isMerged = found.dumpPairIndex < result.dumpPairs.size()
            && result.dumpPairs[found.dumpPairIndex].dumpPair.target.size() > 1;
        printFinding(out, index + 1, found.finding, result.dumpPairs.size() > 1 || isMerged);
    }
    if (result.findings.size() > findingsOnTerminal) {
        out += '\n';
        printLine(out, 0,
                  TranslatableMessage::tr("Further findings: %1. --json lists all.")
                      .arg(result.findings.size() - findingsOnTerminal));
    }
    printProblems(out, sortBySeverity(result.diagnostics));
    return out;
}

} // namespace driftscope
