// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/named/checkpoints/TensorPairing.h"

namespace driftscope::pairing {

/// By each fused tensor, the number of blocks in which its parts alternate: 1, or its number of head groups.
using BlockCounts = PerSide<std::map<NodeId, std::int64_t>>;

/// Pairs qkv and gate-up projections and stacked experts with their parts, by name.
void pairFusedWeightsByName(TensorPairing &pairing, BlockCounts &blockCounts);
/// Pairs any tensor with two or three tensors of one module whose elements it holds.
void pairFusedWeightsByElements(TensorPairing &pairing, BlockCounts &blockCounts);

/// Reports an ambiguity if @p node is a `linear_qkv`, which must be interleaved unless it has a single key head, and
/// does not record that it has one. For a tensor that concatenates its parts.
void checkConcatenatedQkv(TensorPairing &pairing, Side side, NodeId node);

/// The block counts in which parts with these first dimensions can alternate, in ascending order.
std::vector<std::int64_t> listBlockCounts(std::span<const std::int64_t> rowCounts);

} // namespace driftscope::pairing
