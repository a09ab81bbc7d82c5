// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/tokens/TokenPasses.h"
#include "model/TensorSource.h"

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace driftscope::batching {

/// Where a run processed one token.
struct TokenLocation
{
    std::int32_t pass = 0;
    std::int32_t row = 0;
    std::int32_t column = 0;
    std::int32_t positionId = 0; ///< 0 if the pass has no position argument.
    bool isLastInRow = false; ///< Only padding follows it in this pass.
};

/// The tokens of one sequence, without padding.
struct TokenSequence
{
    std::vector<std::int64_t> ids;
    std::vector<TokenLocation> locations;
};

/// Reads the token ids, masks and positions of @p passes, and joins the parts of each sequence. Throws Error.
std::vector<TokenSequence> readSequences(const Dump &dump, std::span<const TokenPass> passes,
                                         const TensorSource &tensors, const TaskContext &task);

/// Consecutive tokens with equal ids in both runs. The spans refer to the sequences that were matched.
struct SequenceMatch
{
    std::span<const std::int64_t> ids;
    PerSide<std::span<const TokenLocation>> locations;
    std::int64_t nextId = -1; ///< The token after the last of `ids`, if a run has one.
};

/// The end of a sequence, or all of it, that the other run does not have.
struct UnmatchedTokens
{
    std::span<const std::int64_t> ids;
    std::span<const TokenLocation> locations;
};

struct SequenceMatching
{
    std::vector<SequenceMatch> matches; ///< In the target's order.
    PerSide<std::vector<UnmatchedTokens>> unmatched;
};

/// Matches sequences one to one by their longest common prefix. Where one sequence is a prefix of the other, the rest
/// is matched in turn, which splits a packed row whose boundaries the dump does not show.
SequenceMatching matchSequences(const PerSide<std::vector<TokenSequence>> &sequences, const TaskContext &task);

} // namespace driftscope::batching
