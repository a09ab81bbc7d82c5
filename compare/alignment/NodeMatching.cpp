// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/NodeMatching.h"

#include "base/Parallel.h"

#include <algorithm>
#include <unordered_map>

namespace driftscope::pairing {

NodeMatching::NodeMatching(const Dump &target, const Dump &bench)
    : m_dumps{&target, &bench}
{
    parallelFor(bothSides.size(), [&](std::size_t sideIndex) {
        const Side side = bothSides[sideIndex];
        const std::size_t count = dump(side).nodes.size();
        m_links[side].resize(count);
        m_nextFollower[side].resize(count);
        for (std::size_t index = count; index-- > 0;) {
            const NodeId node(index);
            const NodeId representative = findRepresentative(side, node);
            if (representative != node && isLeader(side, representative))
                m_nextFollower[side][node] = std::exchange(m_nextFollower[side][representative], node);
        }
    });
}

NodeId NodeMatching::findRepresentative(Side side, NodeId node) const
{
    const auto &nodes = dump(side).nodes;
    const NodeId forward = nodes[node].forward ? nodes[node].forward : node;
    return nodes[forward].original ? nodes[forward].original : forward;
}

NodeId NodeMatching::followerFrom(Side side, NodeId node, Direction direction) const
{
    while (node && dump(side).nodes[node].direction != direction)
        node = m_nextFollower[side][node];
    return node;
}

bool NodeMatching::join(const NodePair &nodes, PairReason reason, float confidence, bool opensScope)
{
    if (!isFree(TargetSide, nodes[TargetSide]) || !isFree(BenchSide, nodes[BenchSide]))
        return false;
    for (const Side side : bothSides)
        m_links[side][nodes[side]] = {nodes[opposite(side)], confidence, reason};
    if (opensScope && !dump(TargetSide).tree.children(nodes[TargetSide]).empty())
        m_scopes.push_back(nodes);
    return true;
}

bool NodeMatching::pair(const NodePair &nodes, PairReason reason, float confidence, bool opensScope)
{
    if (!join(nodes, reason, confidence, opensScope))
        return false;
    if (isLeader(TargetSide, nodes[TargetSide]) && isLeader(BenchSide, nodes[BenchSide])) {
        pairFollowers(nodes, Direction::Forward, confidence, opensScope);
        pairFollowers(nodes, Direction::Backward, confidence, opensScope);
    }
    return true;
}

bool NodeMatching::bar(Side side, NodeId node, PairReason reason)
{
    if (!isFree(side, node))
        return false;
    m_links[side][node] = {.reason = reason, .isBarred = true};
    return true;
}

void NodeMatching::pairFollowers(const NodePair &leaders, Direction direction, float confidence, bool opensScope)
{
    const PairReason reason = direction == Direction::Forward ? PairReason::Recomputed : PairReason::Forward;
    NodePair position = leaders;
    do {
        for (const Side side : bothSides)
            position[side]
                = position[side] ? followerFrom(side, m_nextFollower[side][position[side]], direction) : NodeId();
        if (position[TargetSide] && position[BenchSide]) {
            join(position, reason, confidence, opensScope);
            continue;
        }
        const Side side = position[TargetSide] ? TargetSide : BenchSide;
        if (direction == Direction::Forward && position[side] && isFree(side, position[side]))
            m_links[side][position[side]] = {leaders[opposite(side)], confidence, reason, true};
    } while (position[TargetSide] || position[BenchSide]);
}

void NodeMatching::joinParts(const Fusion &fusion, float confidence)
{
    const Side partSide = opposite(fusion.wholeSide);
    const auto isFreePart = [&](NodeId part) { return part && isFree(partSide, part); };
    if (!isFree(fusion.wholeSide, fusion.whole) || !std::ranges::all_of(fusion.parts, isFreePart))
        return;
    const NodeId first = *std::ranges::min_element(fusion.parts);
    m_links[fusion.wholeSide][fusion.whole] = {first, confidence, PairReason::Fused};
    for (const NodeId part : fusion.parts)
        m_links[partSide][part] = {fusion.whole, confidence, PairReason::Fused, part != first};
    m_fusions.push_back(fusion);
}

void NodeMatching::fuse(const Fusion &fusion, float confidence)
{
    joinParts(fusion, confidence);
    const Side partSide = opposite(fusion.wholeSide);
    for (const Direction direction : {Direction::Forward, Direction::Backward, Direction::Gradient}) {
        Fusion next = fusion;
        while ((next.whole = followerFrom(next.wholeSide, m_nextFollower[next.wholeSide][next.whole], direction))) {
            for (NodeId &part : next.parts)
                part = part ? followerFrom(partSide, m_nextFollower[partSide][part], direction) : NodeId();
            joinParts(next, confidence);
        }
    }
}

void NodeMatching::pairGradients()
{
    const Dump &target = dump(TargetSide);
    const Dump &bench = dump(BenchSide);
    std::unordered_map<StringId, std::vector<NodeId>> waiting; // By path, the earliest last.
    for (std::size_t index = bench.nodes.size(); index-- > 0;) {
        if (const NodeId node(index); bench.nodes[node].direction == Direction::Gradient && isFree(BenchSide, node))
            waiting[bench.nodes[node].path].push_back(node);
    }
    if (waiting.empty())
        return;
    Table<StringId, NodeId> pairedCall(target.strings.size());
    for (const NodeId id : target.nodes.ids()) {
        const Node &node = target.nodes[id];
        const NodeMatch &found = link(TargetSide, id);
        if (node.path && found.partner && found.reason != PairReason::Fused && !pairedCall[node.path])
            pairedCall[node.path] = id;
    }
    for (const NodeId id : target.nodes.ids()) {
        const Node &node = target.nodes[id];
        if (node.direction != Direction::Gradient || !node.path || !pairedCall[node.path])
            continue;
        const NodeMatch &call = link(TargetSide, pairedCall[node.path]);
        std::vector<NodeId> &candidates = waiting[bench.nodes[call.partner].path];
        if (!candidates.empty() && join({id, candidates.back()}, PairReason::Forward, call.confidence, false))
            candidates.pop_back();
    }
}

} // namespace driftscope::pairing
