// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Generation.h"

#include <algorithm>
#include <iterator>
#include <limits>

namespace driftscope {

std::string_view getKeyword(DivergenceCause cause)
{
    switch (cause) {
    case DivergenceCause::Tie:
        return "tie";
    case DivergenceCause::Sampling:
        return "sampling";
    case DivergenceCause::Fault:
        return "fault";
    case DivergenceCause::Prompt:
        return "prompt";
    case DivergenceCause::Undetermined:
        break;
    }
    return "undetermined";
}

TranslatableMessage describe(DivergenceCause cause)
{
    switch (cause) {
    case DivergenceCause::Tie:
        return TranslatableMessage::tr("Tie");
    case DivergenceCause::Sampling:
        return TranslatableMessage::tr("Sampling difference");
    case DivergenceCause::Fault:
        return TranslatableMessage::tr("Fault");
    case DivergenceCause::Prompt:
        return TranslatableMessage::tr("Different prompts");
    case DivergenceCause::Undetermined:
        break;
    }
    return TranslatableMessage::tr("Undetermined cause");
}

std::size_t Generation::findPrimarySequence() const
{
    const auto earliest = std::ranges::min_element(sequences, {}, [](const GeneratedSequence &sequence) {
        return sequence.divergence ? sequence.divergence->tokenIndex : std::numeric_limits<std::uint32_t>::max();
    });
    return static_cast<std::size_t>(earliest - sequences.begin());
}

const GenerationStep *Generation::findStep(AlignedNodeId pair) const
{
    const auto next = std::ranges::upper_bound(steps, pair.index(), {},
                                               [](const GenerationStep &step) { return step.pairs.first; });
    return next != steps.begin() && std::prev(next)->pairs.contains(pair) ? &*std::prev(next) : nullptr;
}

TranslatableMessage describe(const GenerationStep &step)
{
    return step.tokenIndex == 0 ? TranslatableMessage::tr("Prefill")
                                : TranslatableMessage::tr("Decode step %1").arg(step.tokenIndex);
}

TranslatableMessage summarizeGeneration(const Generation &generation)
{
    std::size_t targetCount = 0;
    std::size_t benchCount = 0;
    std::size_t commonCount = 0;
    bool hasUnknownTokens = false;
    for (const GeneratedSequence &sequence : generation.sequences) {
        targetCount += sequence.batchSize * sequence.targetTokens.size();
        benchCount += sequence.batchSize * sequence.benchTokens.size();
        commonCount += sequence.batchSize * std::min(sequence.targetTokens.size(), sequence.benchTokens.size());
        hasUnknownTokens = hasUnknownTokens
            || std::ranges::contains(sequence.targetTokens, unknownToken, &GeneratedToken::id)
            || std::ranges::contains(sequence.benchTokens, unknownToken, &GeneratedToken::id);
    }
    const std::size_t primaryIndex = generation.findPrimarySequence();
    if (const std::optional<TokenDivergence> &divergence = generation.sequences[primaryIndex].divergence) {
        if (generation.sequences.size() == 1)
            return TranslatableMessage::tr("Generated token %1 is the first that differs.").arg(divergence->tokenIndex);
        return TranslatableMessage::tr("Generated token %1 of sequence %2 is the first that differs.")
            .arg(divergence->tokenIndex)
            .arg(primaryIndex);
    }
    if (commonCount == 0) {
        return TranslatableMessage::tr("Generated tokens, none of them compared: %1 in the target, %2 in the bench.")
            .arg(targetCount)
            .arg(benchCount);
    }
    if (targetCount != commonCount || benchCount != commonCount) {
        return TranslatableMessage::tr("No compared token differs, but the target generates %1 and the bench %2.")
            .arg(targetCount)
            .arg(benchCount);
    }
    return (hasUnknownTokens ? TranslatableMessage::tr("As far as statistics show, all %1 generated tokens agree.")
                             : TranslatableMessage::tr("All %1 generated tokens agree."))
        .arg(commonCount);
}

} // namespace driftscope
