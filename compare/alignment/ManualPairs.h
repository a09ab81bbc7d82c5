// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/NodeFeatureTable.h"
#include "compare/alignment/NodeMatching.h"
#include "model/Mapping.h"

#include <map>
#include <unordered_map>

namespace driftscope::pairing {

/// Applies decisions about named nodes. The first decision about a node stands.
class ManualPairer
{
public:
    explicit ManualPairer(NodeMatching &matching);

    /// Returns false if a dump has no node of that name.
    bool apply(const ManualPair &pair, PairReason reason);

private:
    /// A repeat's distance from the chosen node: in layers, and in calls of its module.
    using Offset = std::pair<int, int>;

    NodeId findLeader(Side side, const std::string &name);
    void indexRepeats(Side side);
    /// The nodes that have the role of @p node in every layer and call, itself included, by their offset.
    std::map<Offset, NodeId> getRepeats(Side side, NodeId node);
    void unpair(Side side, NodeId node, bool includesChildren);

    NodeMatching &m_matching;
    PerSide<std::unordered_map<std::string_view, NodeId>> m_nodeOfName;
    PerSide<Table<NodeId, Key>> m_roles;
    PerSide<Table<NodeId, Offset>> m_places;
};

} // namespace driftscope::pairing
