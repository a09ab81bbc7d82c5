// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/GenerationSummary.h"
#include "exporters/overview/OverviewParts.h"
#include "model/Generation.h"
#include "model/TokenAlignment.h"
#include "model/Vocabulary.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <utility>

namespace driftscope {
namespace {

void addDivergence(OverviewGeneration &shown, const GeneratedSequence &sequence, const TokenDivergence &divergence,
                   const Vocabulary *vocabulary)
{
    constexpr std::size_t maxCandidateCount = 12;
    shown.status = getDivergenceStatus(divergence.cause);
    shown.statusText = describe(divergence.cause);
    shown.sentences.push_back(divergence.explanation);
    const auto isSelected = [&](const std::vector<GeneratedToken> &tokens, std::int64_t id) {
        return divergence.tokenIndex < tokens.size() && tokens[divergence.tokenIndex].id == id;
    };
    for (const TokenCandidate &candidate :
         std::span(divergence.candidates).first(std::min(divergence.candidates.size(), maxCandidateCount))) {
        shown.candidates.push_back({formatToken(vocabulary, candidate.id), candidate.targetLogit, candidate.benchLogit,
                                    isSelected(sequence.targetTokens, candidate.id) ? TranslatableMessage::tr("Target")
                                        : isSelected(sequence.benchTokens, candidate.id)
                                        ? TranslatableMessage::tr("Bench")
                                        : TranslatableMessage()});
    }
}

OverviewChart makeLogProbabilityChart(const ComparisonReport &report, std::size_t dumpPairIndex)
{
    constexpr std::size_t maxPointCount = 200;
    std::vector<const AlignedToken *> tokens;
    for (const AlignedToken &token : report.dumpPairs[dumpPairIndex].tokens->tokens) {
        if (!std::isnan(token.getLogProbabilityDifference()))
            tokens.push_back(&token);
    }
    OverviewChart chart;
    chart.title = TranslatableMessage::tr("Log-probability difference");
    chart.subtitle = TranslatableMessage::tr("by token position");
    chart.columnTitle = TranslatableMessage::tr("Token");
    chart.series = {{TranslatableMessage::tr("Target minus bench"), OverviewChart::Role::Error, {}}};
    const std::size_t count = std::min(tokens.size(), maxPointCount);
    for (std::size_t column = 0; column < count; ++column) {
        const std::size_t first = column * tokens.size() / count;
        const AlignedToken &token = *std::ranges::max(
            std::span(tokens).subspan(first, (column + 1) * tokens.size() / count - first), {},
            [](const AlignedToken *entry) { return std::abs(entry->getLogProbabilityDifference()); });
        chart.columns.push_back(
            {std::to_string(token.position),
             TranslatableMessage::tr("sequence %1, position %2").arg(token.sequence).arg(token.position)});
        chart.series.front().values.push_back(token.getLogProbabilityDifference());
        chart.points.push_back({{dumpPairIndex, token.pair, {}},
                                Status::NotCompared,
                                TranslatableMessage::tr("Next token %1: log-probability %2, bench %3")
                                    .arg(formatToken(report.vocabulary.get(), token.nextId))
                                    .arg(token.targetLogProbability, 5)
                                    .arg(token.benchLogProbability, 5)});
    }
    chart.fitAxis();
    return chart;
}

} // namespace

std::optional<OverviewGeneration> buildGeneration(const ComparisonReport &report)
{
    constexpr std::size_t maxTokenCount = 64;
    const std::optional<std::size_t> dumpPairIndex = findGeneratingDumpPair(report);
    if (!dumpPairIndex)
        return std::nullopt;
    const Generation &generation = *getOutcomes(report.dumpPairs[*dumpPairIndex].outcomes).generation;
    const GeneratedSequence &sequence = generation.sequences[generation.findPrimarySequence()];
    OverviewGeneration shown;
    shown.dumpPairIndex = *dumpPairIndex;
    shown.location = describeDumpPair(report, *dumpPairIndex);
    shown.sentences = {summarizeGeneration(generation)};
    std::size_t divergentIndex = std::numeric_limits<std::size_t>::max();
    if (sequence.divergence) {
        divergentIndex = sequence.divergence->tokenIndex;
        shown.firstTokenIndex = divergentIndex - std::min(divergentIndex, maxTokenCount * 3 / 4);
        addDivergence(shown, sequence, *sequence.divergence, report.vocabulary.get());
    }
    const auto listTokens = [&](const std::vector<GeneratedToken> &tokens) {
        std::vector<OverviewGeneration::Token> listed;
        for (std::size_t index = shown.firstTokenIndex; index < tokens.size() && listed.size() < maxTokenCount;
             ++index) {
            std::string description = formatToken(report.vocabulary.get(), tokens[index].id);
            std::string text = formatTokenText(report.vocabulary.get(), tokens[index].id);
            const Status status = index < divergentIndex ? Status::Identical
                : index == divergentIndex                ? shown.status
                                                         : Status::NotCompared;
            listed.push_back({text.empty() ? description : std::move(text),
                              std::move(description),
                              status,
                              {*dumpPairIndex, tokens[index].pair, {}}});
        }
        return listed;
    };
    shown.targetTokens = listTokens(sequence.targetTokens);
    shown.benchTokens = listTokens(sequence.benchTokens);
    return shown;
}

void addTokenAlignment(Overview &overview, const ComparisonReport &report)
{
    std::optional<std::size_t> worstIndex;
    LogProbabilitySummary worst;
    for (std::size_t index = 0; index < report.dumpPairs.size(); ++index) {
        if (const std::shared_ptr<const TokenAlignment> &tokens = report.dumpPairs[index].tokens) {
            const auto summary = tokens->summarizeLogProbabilities().value_or(LogProbabilitySummary());
            if (!worstIndex || summary.maxAbsoluteDifference > worst.maxAbsoluteDifference) {
                worstIndex = index;
                worst = summary;
            }
        }
    }
    if (!worstIndex)
        return;
    const DumpPairSummary &summary = report.dumpPairs[*worstIndex];
    overview.coverageNotes.push_back(describeBatching(*summary.tokens));
    if (worst.tokenCount == 0)
        return;
    overview.tiles.push_back({TranslatableMessage::tr("Log-probability"),
                              describeDumpPair(report, *worstIndex),
                              TranslatableMessage::verbatim(formatFigureNumber(worst.meanAbsoluteDifference)),
                              TranslatableMessage::tr("mean difference"),
                              TranslatableMessage::tr("at most %1 over %2 %{token|tokens}")
                                  .arg(formatFigureNumber(worst.maxAbsoluteDifference))
                                  .arg(worst.tokenCount),
                              getVerdictStatus(summary.verdict),
                              describe(summary.verdict),
                              {*worstIndex, summary.tokens->tokens[worst.worstTokenIndex].pair, {}}});
    overview.figureRows.emplace_back().emplace_back(makeLogProbabilityChart(report, *worstIndex));
}

} // namespace driftscope
