// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/tokens/Sequences.h"
#include "model/TokenAlignment.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace driftscope::batching {

/// Tokens of one sequence that lie in consecutive columns of one batch row in both runs.
struct TokenRun
{
    std::size_t firstToken = 0; ///< Index into SegmentPlan::tokens.
    std::int64_t position = 0; ///< Of the first token in its sequence.
    std::int64_t count = 0;
    PerSide<std::int64_t> rows = {};
    PerSide<std::int64_t> columns = {};
    PerSide<bool> endsRow = {};
    bool hasContext = false; ///< In both runs, the sequence's earlier tokens directly precede it in the row's keys.
};

/// The tokens that one pass of the target and one pass of the bench have in common.
struct Segment
{
    PerSide<std::size_t> passes = {};
    std::vector<TokenRun> runs; ///< Empty without tensors.
};

/// How the passes of two runs overlap.
struct SegmentPlan
{
    PerSide<std::vector<TokenPass>> passes;
    PerSide<Batching> batching;
    std::vector<Segment> segments; ///< By the target's pass, then by the bench's.
    std::vector<AlignedToken> tokens; ///< Empty without tensors.
    bool movesTokens = false; ///< Some token has another pass, row or column in each run.
    /// The position ids of each sequence differ by a constant, which is not 0 for all of them.
    bool hasShiftedPositions = false;
    /// The first token at which the difference between the position ids changes, and its position ids.
    std::optional<std::pair<std::size_t, PerSide<std::int32_t>>> positionMismatch;
    /// Without tensors: one run has one pass, whose tensors are the concatenation of the other run's.
    bool isConcatenation = false;

    const TokenPass &getPass(const Segment &segment, Side side) const { return passes[side][segment.passes[side]]; }
};

/// Whether the token ids of every pass of @p dump were saved.
bool hasTokenIds(const Dump &dump, std::span<const TokenPass> passes);

/// Matches the runs' token ids. Throws Error if a tensor cannot be read.
SegmentPlan planFromTokenIds(const PerSide<const Dump *> &dumps, PerSide<std::vector<TokenPass>> passes,
                             const TensorSource &tensors, const TaskContext &task);

/// For runs whose passes differ in shape. Unset if the statistics rule out that they process the same tokens, or if
/// nothing suggests it.
std::optional<SegmentPlan> planFromStatistics(const PerSide<const Dump *> &dumps,
                                              PerSide<std::vector<TokenPass>> passes);

} // namespace driftscope::batching
