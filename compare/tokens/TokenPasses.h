// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/ForwardPasses.h"
#include "compare/alignment/Side.h"

#include <cstdint>
#include <span>
#include <vector>

namespace driftscope::batching {

using pairing::BenchSide;
using pairing::bothSides;
using pairing::opposite;
using pairing::PerSide;
using pairing::Side;
using pairing::TargetSide;

/// A forward pass with the layout of its tokens, as far as shapes and statistics show it.
struct TokenPass
{
    ForwardPass calls;
    std::int64_t batchSize = 1;
    std::int64_t length = 0; ///< Of a batch row, with padding.
    std::int64_t pastLength = 0; ///< The columns of a row that a cache holds from earlier passes.
    ValueId mask; ///< [batch, pastLength + length], or [batch, 1, length, keys].
    ValueId positions;
    bool isFlat = false; ///< The token ids have one axis, so only `positions` separate the sequences.
    bool continuesPrevious = false;
    bool hasPadding = false; ///< A mask with two axes has zeros.
    bool hasBackward = false;

    std::int64_t getContextLength() const { return pastLength + length; }
    bool hasSameShape(const TokenPass &other) const { return batchSize == other.batchSize && length == other.length; }
};

/// Adds the layout to the @p forwardPasses of each of @p dumps. Empty for a run whose token ids have no usable shape.
PerSide<std::vector<TokenPass>> describeTokenPasses(const PerSide<const Dump *> &dumps, const RunPasses &forwardPasses);

/// Whether the passes that both lists have are of equal shapes.
bool haveSameShapes(std::span<const TokenPass> target, std::span<const TokenPass> bench);

inline constexpr std::int32_t beforePasses = -1;
inline constexpr std::int32_t afterPasses = -2;

/// For each node, the index of the pass that it belongs to or differentiates, or one of the two constants above.
Table<NodeId, std::int32_t> assignNodesToPasses(const Dump &dump, std::span<const TokenPass> passes);

/// Whether @p value is a keyword argument that holds the position of each token.
bool isPositionArgument(const Dump &dump, const Value &value);

} // namespace driftscope::batching
