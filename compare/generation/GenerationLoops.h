// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/ForwardPasses.h"

#include <cstdint>
#include <span>
#include <vector>

namespace driftscope {

/// How a forward pass receives the tokens that the previous pass selected.
enum class TokenFeedback : std::uint8_t {
    None,
    Decode, ///< One token for each sequence. The earlier ones are cached.
    Append, ///< Each whole sequence, with the token as its last element.
    Rebatch, ///< As Decode, but without the finished sequences or with padding.
};

/// The forward pass that yields one token for each sequence.
struct LoopStep
{
    ForwardPass pass;
    NodeId lastCall; ///< The outermost call that contains the selection or, without one, the logits.
    std::int64_t batchSize = 0;
    TokenFeedback feedback = TokenFeedback::None; ///< To the next step.
    bool isSampled = false; ///< A random operator runs after the logits.
};

/// One call of `generate`, or a loop that does the same.
struct GenerationLoop
{
    IdRange<NodeId> nodes;
    NodeId parent; ///< The module that contains the whole loop, if one does.
    std::vector<ForwardPass> promptPasses; ///< An encoder and the chunks of the prefill, including that of step 0.
    std::vector<LoopStep> steps; ///< At least two.
};

/// Finds the chains of @p passes in which each reads the tokens that the previous one selected. Uses only shapes
/// and statistics.
std::vector<GenerationLoop> findGenerationLoops(const Dump &dump, std::span<const ForwardPass> passes);

/// Whether the recorded minimum and maximum of two tensors are equal.
bool haveSameRange(const Value &first, const Value &second);

} // namespace driftscope
