// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/hierarchy/HierarchyBuildState.h"

#include <bit>

namespace driftscope {

Tree<NodeId> HierarchyBuildState::tree()
{
    Table<NodeId, NodeId> reachedFrom(nodes.size());
    for (const NodeId start : nodes.ids()) {
        NodeId last;
        NodeId node = start;
        for (; node && !reachedFrom[node]; node = nodes[node].parent) {
            reachedFrom[node] = start;
            last = node;
        }
        if (last && node && reachedFrom[node] == start) {
            nodes[last].parent = {};
            dump.nodes[last].hasRepairedParent = true;
            ++brokenLoops;
        }
    }

    Table<NodeId, NodeId> parents(nodes.size());
    std::vector<NodeId> order(nodes.size());
    for (const NodeId node : nodes.ids()) {
        parents[node] = nodes[node].parent;
        order[node.index()] = node;
    }
    return {std::move(parents), order};
}

std::uint64_t contentHash(const Value &value)
{
    std::uint64_t hash = mixHash(1, pairKey(value.shape.index(), value.typeName.index()));
    hash = mixHash(hash, pairKey(value.text.index(), value.checksum.index()));
    for (const double statistic : value.statistics)
        hash = mixHash(hash, std::bit_cast<std::uint64_t>(statistic));
    return hash;
}

} // namespace driftscope
