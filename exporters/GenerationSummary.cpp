// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/GenerationSummary.h"

#include "exporters/SummaryMessages.h"
#include "model/Vocabulary.h"

#include <algorithm>
#include <span>
#include <string>

namespace driftscope {
namespace {

constexpr std::size_t maxTerminalTokenCount = 12;
constexpr std::size_t maxTerminalTokensBeforeDivergence = 8;

/// The divergent token is in brackets.
std::string formatTokenList(std::span<const GeneratedToken> tokens, const std::optional<TokenDivergence> &divergence,
                            const Vocabulary *vocabulary)
{
    const std::size_t divergentIndex = divergence ? divergence->tokenIndex : 0;
    const std::size_t first = divergentIndex - std::min(divergentIndex, maxTerminalTokensBeforeDivergence);
    const std::size_t end = std::min(tokens.size(), first + maxTerminalTokenCount);
    std::string list = first > 0 ? "..." : "";
    for (std::size_t index = first; index < end; ++index) {
        const std::string text = formatTokenText(vocabulary, tokens[index].id);
        const std::string token = text.empty() ? formatToken(nullptr, tokens[index].id) : '"' + text + '"';
        list.append(list.empty() ? "" : " ").append(divergence && index == divergentIndex ? '[' + token + ']' : token);
    }
    return end < tokens.size() ? list + " ..." : list;
}

} // namespace

std::optional<std::size_t> findGeneratingDumpPair(const ComparisonReport &report)
{
    std::optional<std::size_t> found;
    for (std::size_t index = 0; index < report.dumpPairs.size(); ++index) {
        const auto &generation = getOutcomes(report.dumpPairs[index].outcomes).generation;
        if (generation && generation->sequences[generation->findPrimarySequence()].divergence)
            return index;
        if (generation && !found)
            found = index;
    }
    return found;
}

Status getDivergenceStatus(DivergenceCause cause)
{
    return cause == DivergenceCause::Tie || cause == DivergenceCause::Undetermined ? Status::Inherited : Status::Origin;
}

std::vector<TranslatableMessage> describeGeneration(const ComparisonReport &report)
{
    const std::optional<std::size_t> dumpPairIndex = findGeneratingDumpPair(report);
    if (!dumpPairIndex)
        return {};
    const DumpPairSummary &summary = report.dumpPairs[*dumpPairIndex];
    const Generation &generation = *summary.outcomes->generation;
    const GeneratedSequence &sequence = generation.sequences[generation.findPrimarySequence()];
    const Vocabulary *vocabulary = report.vocabulary.get();
    std::vector<TranslatableMessage> lines = {summarizeGeneration(generation)};
    if (report.dumpPairs.size() > 1) {
        lines.front() = TranslatableMessage::tr("In %1: %2")
                            .arg(describeLocation(summary.dumpPair.step(), summary.dumpPair.rank()))
                            .arg(lines.front());
    }
    if (!sequence.targetTokens.empty() && sequence.batchSize == 1) {
        lines.push_back(TranslatableMessage::tr("Target: %1")
                            .arg(formatTokenList(sequence.targetTokens, sequence.divergence, vocabulary)));
    }
    if (!sequence.divergence)
        return lines;
    if (sequence.batchSize == 1) {
        lines.push_back(TranslatableMessage::tr("Bench:  %1")
                            .arg(formatTokenList(sequence.benchTokens, sequence.divergence, vocabulary)));
    }
    const TokenDivergence &divergence = *sequence.divergence;
    lines.push_back(TranslatableMessage::tr("%1: %2").arg(describe(divergence.cause)).arg(divergence.explanation));
    for (const TokenCandidate &candidate : divergence.candidates) {
        if (candidate.id == sequence.targetTokens[divergence.tokenIndex].id
            || candidate.id == sequence.benchTokens[divergence.tokenIndex].id) {
            lines.push_back(TranslatableMessage::tr("Token %1: logit %2, bench %3.")
                                .arg(formatToken(vocabulary, candidate.id))
                                .arg(candidate.targetLogit, 6)
                                .arg(candidate.benchLogit, 6));
        }
    }
    return lines;
}

} // namespace driftscope
