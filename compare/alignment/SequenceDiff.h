// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/alignment/NodeFeatureTable.h"
#include "compare/alignment/Side.h"

namespace driftscope::pairing {

/// A position in each of two sequences.
using Match = PerSide<std::size_t>;

/// What lets a long diff skip ahead without scoring every combination.
struct SequenceItem
{
    Key exact = 0; ///< Equal for items that nothing tells apart.
    Key loose = 0; ///< Equal for items that would usually pair.
    Key anchor = 0; ///< Equal for items that were given the same data; 0 if unknown.
    Key hint = 0; ///< Often equal for items whose input differs by rounding, and seldom for others; 0 if unknown.
};

/// How good a pair is; 0 forbids it.
using ScoreFunction = std::function<float(const Match &)>;

/// The order-preserving matches with the best total score, preferring unbroken runs and then early items. Exact for
/// short sequences; long ones are cut at landmarks and compared in a sliding window, in linear time.
std::vector<Match> diffSequences(const PerSide<std::vector<SequenceItem>> &items, const ScoreFunction &score,
                                 const TaskContext &task);

/// The most of @p matches, which are in the target's order, that are also in the bench's.
std::vector<Match> findLongestOrderedSubset(const std::vector<Match> &matches);

} // namespace driftscope::pairing
