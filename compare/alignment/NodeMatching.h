// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/Side.h"
#include "model/Alignment.h"

namespace driftscope::pairing {

using NodePair = PerSide<NodeId>;

/// A node's partner, and the grounds for it.
struct NodeMatch
{
    NodeId partner;
    float confidence = 0;
    PairReason reason = PairReason::Unpaired;
    bool isSecondary = false; ///< The partner's own link leads to another node.
    bool isBarred = false; ///< Kept unpaired on purpose.
};

/// One call that does the work of several on the other side.
struct Fusion
{
    Side wholeSide = TargetSide;
    NodeId whole;
    std::vector<NodeId> parts; ///< In the order of their tensors within the whole's.
};

/// The pairs of nodes found so far. Pairing two forward calls also pairs their repeats and backward calls.
class NodeMatching
{
public:
    NodeMatching(const Dump &target, const Dump &bench);

    const Dump &dump(Side side) const { return *m_dumps[side]; }
    const NodeMatch &link(Side side, NodeId node) const { return m_links[side][node]; }
    bool isFree(Side side, NodeId node) const { return !link(side, node).partner && !link(side, node).isBarred; }
    /// The call that decides the partner of @p node: the first run of its forward call, or itself.
    NodeId findRepresentative(Side side, NodeId node) const;
    bool isLeader(Side side, NodeId node) const { return findRepresentative(side, node) == node; }

    /// Does nothing, and returns false, unless both nodes are free. With @p opensScope they join scopes().
    bool pair(const NodePair &nodes, PairReason reason, float confidence, bool opensScope = true);
    void fuse(const Fusion &fusion, float confidence);
    /// Keeps a node unpaired. Does nothing, and returns false, unless it is free. With PairReason::Mapping, a rule says
    /// that it can have no partner, so its lack of one casts no doubt on a match.
    bool bar(Side side, NodeId node, PairReason reason = PairReason::Unpaired);
    /// Pairs parameter gradients by module, since one may cover several calls. For when all modules are paired.
    void pairGradients();

    /// Paired nodes whose children may pair in turn, in the order found.
    const std::vector<NodePair> &scopes() const { return m_scopes; }
    const std::vector<Fusion> &fusions() const { return m_fusions; }

private:
    bool join(const NodePair &nodes, PairReason reason, float confidence, bool opensScope);
    void joinParts(const Fusion &fusion, float confidence);
    void pairFollowers(const NodePair &leaders, Direction direction, float confidence, bool opensScope);
    /// @p node or the first of the followers after it that runs in @p direction.
    NodeId followerFrom(Side side, NodeId node, Direction direction) const;

    PerSide<const Dump *> m_dumps;
    PerSide<Table<NodeId, NodeMatch>> m_links;
    PerSide<Table<NodeId, NodeId>> m_nextFollower; ///< Chains each leader to its followers, in execution order.
    std::vector<NodePair> m_scopes;
    std::vector<Fusion> m_fusions;
};

} // namespace driftscope::pairing
