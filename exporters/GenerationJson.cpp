// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/GenerationJson.h"

#include "exporters/GenerationSummary.h"
#include "model/Vocabulary.h"

#include <nlohmann/json.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <utility>

namespace driftscope {
namespace {

using GenerationValue = nlohmann::ordered_json;

/// Null where the dump does not show the id.
GenerationValue listTokenIds(std::span<const GeneratedToken> tokens)
{
    GenerationValue ids = GenerationValue::array();
    for (const GeneratedToken &token : tokens)
        ids.push_back(token.id == unknownToken ? GenerationValue() : GenerationValue(token.id));
    return ids;
}

GenerationValue listTokenTexts(std::span<const GeneratedToken> tokens, const Vocabulary &vocabulary)
{
    GenerationValue texts = GenerationValue::array();
    for (const GeneratedToken &token : tokens)
        texts.push_back(formatTokenText(&vocabulary, token.id));
    return texts;
}

GenerationValue formatDivergenceJson(const TokenDivergence &divergence, const Vocabulary *vocabulary)
{
    GenerationValue candidates = GenerationValue::array();
    for (const TokenCandidate &candidate : divergence.candidates) {
        candidates.push_back(
            {{"token", candidate.id}, {"target_logit", candidate.targetLogit}, {"bench_logit", candidate.benchLogit}});
        if (vocabulary != nullptr)
            candidates.back()["text"] = formatTokenText(vocabulary, candidate.id);
    }
    return {{"cause", getKeyword(divergence.cause)},    {"explanation", divergence.explanation.toUtf8()},
            {"target_margin", divergence.targetMargin}, {"bench_margin", divergence.benchMargin},
            {"logit_error", divergence.logitError},     {"candidates", std::move(candidates)}};
}

GenerationValue formatSequenceJson(const DumpPair &dumpPair, std::size_t index, const GeneratedSequence &sequence,
                                   const Vocabulary *vocabulary)
{
    const auto formatNumber
        = [](std::optional<int> number) { return number ? GenerationValue(*number) : GenerationValue(); };
    const std::optional<TokenDivergence> &divergence = sequence.divergence;
    GenerationValue result
        = {{"first_divergent_token", divergence ? GenerationValue(divergence->tokenIndex) : GenerationValue()},
           {"target_tokens", listTokenIds(sequence.targetTokens)},
           {"bench_tokens", listTokenIds(sequence.benchTokens)},
           {"divergence", divergence ? formatDivergenceJson(*divergence, vocabulary) : GenerationValue()},
           {"step", formatNumber(dumpPair.step())},
           {"rank", formatNumber(dumpPair.rank())},
           {"sequence", index},
           {"batch_size", sequence.batchSize},
           {"prompt_tokens", sequence.prompt},
           {"logit_errors", sequence.logitErrors}};
    if (vocabulary != nullptr) {
        result["target_text"] = listTokenTexts(sequence.targetTokens, *vocabulary);
        result["bench_text"] = listTokenTexts(sequence.benchTokens, *vocabulary);
    }
    return result;
}

} // namespace

nlohmann::ordered_json formatGenerationJson(const ComparisonReport &report)
{
    const std::optional<std::size_t> primaryPairIndex = findGeneratingDumpPair(report);
    if (!primaryPairIndex)
        return nullptr;
    GenerationValue result;
    GenerationValue sequences = GenerationValue::array();
    for (std::size_t pairIndex = 0; pairIndex < report.dumpPairs.size(); ++pairIndex) {
        const DumpPairSummary &summary = report.dumpPairs[pairIndex];
        const Generation *generation = getOutcomes(summary.outcomes).generation.get();
        if (generation == nullptr)
            continue;
        const std::size_t primaryIndex = generation->findPrimarySequence();
        for (std::size_t index = 0; index < generation->sequences.size(); ++index) {
            sequences.push_back(
                formatSequenceJson(summary.dumpPair, index, generation->sequences[index], report.vocabulary.get()));
            if (pairIndex == *primaryPairIndex && index == primaryIndex)
                result = sequences.back();
        }
    }
    result["sequences"] = std::move(sequences);
    return result;
}

} // namespace driftscope
