// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Outcome.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace driftscope {

/// Stands for a token id that the dump does not show, as in the statistics of a batch.
inline constexpr std::int64_t unknownToken = -1;

/// The calls that lead to one generated token of each sequence in a batch, ending with its selection.
struct GenerationStep
{
    std::uint32_t tokenIndex = 0; ///< 0 for the prefill.
    IdRange<AlignedNodeId> pairs;
    /// A token of an earlier step differs, so the runs read different inputs and their differences are not evaluated.
    bool followsDivergence = false;
};

struct GeneratedToken
{
    std::int64_t id = unknownToken;
    AlignedNodeId pair; ///< The call that selected it or, if the dump records none, that returned its logits.
};

enum class DivergenceCause : std::uint8_t {
    Tie, ///< The margin between the two tokens is within the measured logit error, which is within rounding.
    Sampling, ///< The logits agree, and the runs drew different random samples.
    Fault,
    Prompt, ///< The prompts differ.
    Undetermined, ///< The dumps do not hold the margin or the selection.
};

/// The untranslated word in JSON: "tie".
std::string_view getKeyword(DivergenceCause cause);
TranslatableMessage describe(DivergenceCause cause);

struct TokenCandidate
{
    std::int64_t id = 0;
    double targetLogit = 0;
    double benchLogit = 0;
};

/// The first token of a sequence that differs between the runs. A number that the dumps do not give is NaN.
struct TokenDivergence
{
    std::uint32_t tokenIndex = 0; ///< Among the generated tokens, from 0.
    DivergenceCause cause = DivergenceCause::Undetermined;
    TranslatableMessage explanation; ///< One sentence that justifies `cause`.
    /// Both runs' best tokens and their selected ones, by descending bench logit. Empty without tensors.
    std::vector<TokenCandidate> candidates;
    double targetMargin = unknownNumber; ///< The target's logit of its own token minus that of the bench's token.
    double benchMargin = unknownNumber; ///< The bench's logit of its own token minus that of the target's token.
    double logitError = unknownNumber; ///< The largest error of a margin between other tokens, plus rounding.
};

/// One sequence of a batch in both runs. A run that did not generate it has no tokens.
struct GeneratedSequence
{
    /// Above 1 if statistics do not separate the sequences of a batch, which this entry then stands for.
    std::uint32_t batchSize = 1;
    std::vector<std::int64_t> prompt; ///< The target's, with padding. Empty if the dump does not show it.
    std::vector<GeneratedToken> targetTokens;
    std::vector<GeneratedToken> benchTokens;
    /// The relative error of each token's logits, up to the first divergent token; NaN where it was not measured.
    std::vector<float> logitErrors;
    std::optional<TokenDivergence> divergence;
};

/// The tokens that the runs of one dump pair generate. Reach it through OutcomeTable::generation.
struct Generation
{
    std::vector<GenerationStep> steps; ///< In execution order, without overlap. Each generation call has a prefill.
    std::vector<GeneratedSequence> sequences; ///< Never empty.
    AlignedNodeId parent; ///< The module whose children the steps divide; none for the roots of the tree.
    TranslatableMessage inconclusiveReason; ///< Set if the tokens differ for a cause that the dumps cannot settle.

    /// The index of the sequence that diverges at the earliest token; 0 if none diverges.
    std::size_t findPrimarySequence() const;
    /// Null if @p pair is in no step.
    const GenerationStep *findStep(AlignedNodeId pair) const;
};

/// "Prefill" or "Decode step 3", which generates token 3.
TranslatableMessage describe(const GenerationStep &step);
/// One sentence: "All 7 generated tokens agree." or "Generated token 4 is the first that differs."
TranslatableMessage summarizeGeneration(const Generation &generation);

} // namespace driftscope
