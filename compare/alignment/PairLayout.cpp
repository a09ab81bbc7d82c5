// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/PairLayout.h"

#include <algorithm>

namespace driftscope::pairing {
namespace {

/// Whether a bench node needs a pair of its own, because no target node's link leads to it first.
bool standsAlone(const NodeMatching &matching, NodeId bench)
{
    const NodeMatch &link = matching.link(BenchSide, bench);
    return !link.partner || link.isSecondary;
}

void listPairs(const NodeMatching &matching, Alignment &alignment)
{
    const Dump &target = matching.dump(TargetSide);
    const Dump &bench = matching.dump(BenchSide);
    // Each such bench node, behind the number of target nodes that precede it.
    std::vector<std::pair<std::uint32_t, NodeId>> alone;
    std::uint32_t preceding = 0;
    for (const NodeId node : bench.nodes.ids()) {
        if (standsAlone(matching, node))
            alone.emplace_back(preceding, node);
        else
            preceding = matching.link(BenchSide, node).partner.index() + 1;
    }
    std::ranges::sort(alone);

    alignment.pairs.preallocate(target.nodes.size() + alone.size());
    alignment.pairOfTarget.resize(target.nodes.size());
    alignment.pairOfBench.resize(bench.nodes.size());
    auto next = alone.begin();
    const auto addAloneUpTo = [&](std::size_t index) {
        for (; next != alone.end() && next->first <= index; ++next) {
            const NodeMatch &link = matching.link(BenchSide, next->second);
            alignment.pairOfBench[next->second]
                = alignment.pairs.add({link.partner, next->second, {}, link.confidence, link.reason});
        }
    };
    for (const NodeId node : target.nodes.ids()) {
        addAloneUpTo(node.index());
        const NodeMatch &link = matching.link(TargetSide, node);
        const AlignedNodeId pair = alignment.pairs.add({node, link.partner, {}, link.confidence, link.reason});
        alignment.pairOfTarget[node] = pair;
        if (link.partner && !link.isSecondary)
            alignment.pairOfBench[link.partner] = pair;
    }
    addAloneUpTo(target.nodes.size());
}

/// The target's hierarchy, with each remaining bench node after the sibling that ran before it.
Tree<AlignedNodeId> arrangePairs(const NodeMatching &matching, const Alignment &alignment)
{
    const Dump &target = matching.dump(TargetSide);
    const Dump &bench = matching.dump(BenchSide);
    Table<AlignedNodeId, AlignedNodeId> parents(alignment.pairs.size());
    std::vector<AlignedNodeId> order;
    order.reserve(alignment.pairs.size());
    for (const NodeId node : target.tree.topDown()) {
        const NodeId parent = target.tree.parent(node);
        order.push_back(alignment.pairOfTarget[node]);
        parents[order.back()] = parent ? alignment.pairOfTarget[parent] : AlignedNodeId();
    }
    if (order.size() == alignment.pairs.size())
        return {std::move(parents), order};

    Table<AlignedNodeId, std::uint32_t> places(alignment.pairs.size());
    for (const NodeId node : target.nodes.ids())
        places[alignment.pairOfTarget[node]] = target.tree.positionInParent(node) + 1;
    std::uint32_t index = 0;
    for (const NodeId node : bench.tree.topDown()) {
        const AlignedNodeId pair = alignment.pairOfBench[node];
        const NodeId outer = bench.tree.parent(node);
        const AlignedNodeId parent = outer ? alignment.pairOfBench[outer] : AlignedNodeId();
        if (bench.tree.positionInParent(node) == 0)
            index = 0;
        if (standsAlone(matching, node)) {
            parents[pair] = parent;
            places[pair] = index;
            order.push_back(pair);
        } else if (parents[pair] == parent) {
            index = places[pair];
        }
    }
    std::ranges::stable_sort(order, [&](AlignedNodeId a, AlignedNodeId b) { return places[a] < places[b]; });
    return {std::move(parents), order};
}

} // namespace

void layOutPairs(const NodeMatching &matching, Alignment &alignment)
{
    listPairs(matching, alignment);
    alignment.tree = arrangePairs(matching, alignment);
}

} // namespace driftscope::pairing
