// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/NodeMatching.h"
#include "compare/alignment/SequenceDiff.h"

namespace driftscope::pairing {

/// The case for pairing two nodes.
struct MatchScore
{
    float score = 0; ///< Ranks rival candidates; 0 rules the pair out.
    float confidence = 0;
    PairReason reason = PairReason::Unpaired;
    int neighboursNeeded = 0; ///< Weak evidence counts only if this many of the two neighbours pair as well.
};

/// Target and bench operators that a mapping file declares to be one, as NodeFeatures::spelling.
using OperatorAliases = std::vector<PerSide<Key>>;

/// Weighs the evidence that two nodes are the same call. What they produced plays no part; what they were given only
/// decides between candidates that are otherwise alike.
class MatchScorer
{
public:
    MatchScorer(const NodeFeatureTable &target, const NodeFeatureTable &bench, OperatorAliases aliases);

    const NodeFeatureTable &profile(Side side) const { return *m_profiles[side]; }
    bool hasWeights() const { return profile(TargetSide).hasWeights() && profile(BenchSide).hasWeights(); }

    MatchScore ofCalls(const NodePair &nodes) const;
    /// For modules whose names do not settle it.
    MatchScore ofModules(const NodePair &nodes) const;
    /// Whether one module only wraps the other's true counterpart.
    bool isWrapperOfPartner(const NodePair &nodes) const;
    /// Whether the two are of one kind and direction, as any pair must be.
    bool areComparable(const NodePair &nodes) const;
    SequenceItem sequenceItem(Side side, NodeId node) const;

private:
    bool sizesAgree(const PerSide<ValueId> &values) const;
    float tieBreak(const NodePair &nodes) const;

    PerSide<const NodeFeatureTable *> m_profiles;
    OperatorAliases m_aliases;
};

} // namespace driftscope::pairing
