// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/tokens/RepeatedPasses.h"

#include <memory>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

Tree<NodeId> makeTreeInNodeOrder(Table<NodeId, NodeId> parents)
{
    std::vector<NodeId> order;
    order.reserve(parents.size());
    for (const NodeId id : parents.ids())
        order.push_back(id);
    return {std::move(parents), order};
}

/// For each imported node, the node of @p dump that is not its copy.
Table<NodeId, NodeId> findOriginalNodes(const Dump &dump)
{
    Table<NodeId, NodeId> originals(dump.nodes.size());
    for (const NodeId id : dump.nodes.ids()) {
        if (!dump.nodes[id].isCopy)
            originals[batching::getImportedNode(dump, id)] = id;
    }
    return originals;
}

DumpRecomputation transferNodes(const DumpRecomputation &recomputation, const Dump &source, const Dump &destination)
{
    DumpRecomputation result;
    if (recomputation.nodes.empty())
        return result;
    const Table<NodeId, NodeId> originals = findOriginalNodes(source);
    result.nodes.reserve(destination.nodes.size());
    for (const NodeId id : destination.nodes.ids()) {
        const NodeId original = originals[batching::getImportedNode(destination, id)];
        for (RecomputedValue &entry : result.nodes.emplace_back(recomputation.nodes[original]).values)
            entry.value = destination.nodes[id].values[entry.value.index() - source.nodes[original].values.first];
    }
    return result;
}

} // namespace

DumpPtr restoreImportedDump(const DumpPtr &dump)
{
    if (!dump || dump->importedNodes.empty())
        return dump;
    const auto getImported = [&](NodeId node) { return batching::getImportedNode(*dump, node); };
    const auto restored = std::make_shared<Dump>(*dump);
    restored->importedNodes.clear();
    restored->nodes.clear();
    Table<NodeId, NodeId> parents;
    for (const NodeId original : findOriginalNodes(*dump)) {
        if (!original)
            break;
        Node &node = restored->nodes.emplace_back(dump->nodes[original]);
        node.forward = getImported(node.forward);
        node.original = getImported(node.original);
        parents.push_back(getImported(dump->tree.parent(original)));
    }
    for (Value &value : restored->values)
        value.node = getImported(value.node);
    for (ShardName &name : restored->shardNames)
        name.node = getImported(name.node);
    restored->tree = makeTreeInNodeOrder(std::move(parents));
    return restored;
}

Recomputation transferRecomputation(const Recomputation &recomputation, const Alignment &source,
                                    const Alignment &destination)
{
    return {transferNodes(recomputation.target, *source.target, *destination.target),
            transferNodes(recomputation.bench, *source.bench, *destination.bench),
            {}};
}

namespace batching {
namespace {

/// The imported id of each node of the result. Passes without a segment follow the others.
Table<NodeId, NodeId> listRepeatedNodes(const Dump &dump, const SegmentPlan &plan, Side side)
{
    const std::vector<TokenPass> &passes = plan.passes[side];
    const Table<NodeId, std::int32_t> passOfNode = assignNodesToPasses(dump, passes);
    std::vector<std::vector<NodeId>> nodesOfPass(passes.size());
    std::vector<NodeId> trailingNodes;
    Table<NodeId, NodeId> order;
    for (const NodeId id : dump.nodes.ids()) {
        if (passOfNode[id] == beforePasses)
            order.push_back(id);
        else if (passOfNode[id] == afterPasses)
            trailingNodes.push_back(id);
        else
            nodesOfPass[static_cast<std::size_t>(passOfNode[id])].push_back(id);
    }
    std::vector<const Segment *> lastSegments(passes.size());
    for (const Segment &segment : plan.segments)
        lastSegments[segment.passes[side]] = &segment;
    for (const Segment &segment : plan.segments) {
        const ForwardPass &calls = passes[segment.passes[side]].calls;
        // A pass selects its next tokens once, after all of its own.
        const bool omitsSelection = calls.selection && &segment != lastSegments[segment.passes[side]];
        for (const NodeId id : nodesOfPass[segment.passes[side]]) {
            if (!omitsSelection || id <= dump.values[calls.logits].node || !calls.nodes.contains(id)
                || dump.nodes[id].kind == NodeKind::Module)
                order.push_back(id);
        }
    }
    for (std::size_t index = 0; index < passes.size(); ++index) {
        if (!lastSegments[index])
            order.insert(order.end(), nodesOfPass[index].begin(), nodesOfPass[index].end());
    }
    order.insert(order.end(), trailingNodes.begin(), trailingNodes.end());
    return order;
}

/// Points each node's links to the nearest instance: before it for an earlier node, and after it for a later one.
void linkInstances(const Dump &imported, const Table<NodeId, NodeId> &originals, Dump &repeated)
{
    Table<NodeId, NodeId> parents(repeated.nodes.size());
    for (const bool linksEarlier : {true, false}) {
        Table<NodeId, NodeId> nearest = originals;
        for (std::size_t step = 0; step < repeated.nodes.size(); ++step) {
            const NodeId id(linksEarlier ? step : repeated.nodes.size() - 1 - step);
            const NodeId source = repeated.importedNodes[id];
            nearest[source] = id;
            const auto linkTo = [&](NodeId importedLink, NodeId &link) {
                if (importedLink && (importedLink < source) == linksEarlier)
                    link = nearest[importedLink];
            };
            linkTo(imported.nodes[source].forward, repeated.nodes[id].forward);
            linkTo(imported.nodes[source].original, repeated.nodes[id].original);
            linkTo(imported.tree.parent(source), parents[id]);
        }
    }
    repeated.tree = makeTreeInNodeOrder(std::move(parents));
}

} // namespace

NodeId getImportedNode(const Dump &dump, NodeId node)
{
    return node && !dump.importedNodes.empty() ? dump.importedNodes[node] : node;
}

Dump repeatPasses(const Dump &dump, const SegmentPlan &plan, Side side)
{
    Dump repeated = dump;
    repeated.importedNodes = listRepeatedNodes(dump, plan, side);
    repeated.nodes.clear();
    Table<NodeId, NodeId> originals(dump.nodes.size());
    for (const NodeId source : repeated.importedNodes) {
        const NodeId id = repeated.nodes.add(dump.nodes[source]);
        if (!originals[source]) {
            originals[source] = id;
            continue;
        }
        repeated.nodes[id].isCopy = true;
        repeated.nodes[id].values.first = static_cast<std::uint32_t>(repeated.values.size());
        for (const ValueId value : dump.nodes[source].values)
            repeated.values.emplace_back(dump.values[value]).node = id;
    }
    for (const ValueId value : dump.values.ids())
        repeated.values[value].node = originals[dump.values[value].node];
    for (ShardName &name : repeated.shardNames)
        name.node = originals[name.node];
    linkInstances(dump, originals, repeated);
    return repeated;
}

SegmentIndex::SegmentIndex(const PerSide<const Dump *> &importedDumps, const SegmentPlan &plan)
{
    for (const Side side : bothSides)
        m_passOfNode[side] = assignNodesToPasses(*importedDumps[side], plan.passes[side]);
    for (const Segment &segment : plan.segments)
        m_segments.emplace(segment.passes, &segment);
}

PerSide<std::int32_t> SegmentIndex::getPasses(const Alignment &alignment, AlignedNodeId pair) const
{
    return {m_passOfNode[TargetSide][getImportedNode(*alignment.target, alignment.pairs[pair].target)],
            m_passOfNode[BenchSide][getImportedNode(*alignment.bench, alignment.pairs[pair].bench)]};
}

const Segment *SegmentIndex::findSegment(const Alignment &alignment, AlignedNodeId pair) const
{
    if (!alignment.pairs[pair].isPaired())
        return nullptr;
    const auto [target, bench] = getPasses(alignment, pair);
    if (target < 0 || bench < 0)
        return nullptr;
    const auto found = m_segments.find({static_cast<std::size_t>(target), static_cast<std::size_t>(bench)});
    return found == m_segments.end() ? nullptr : found->second;
}

} // namespace batching
} // namespace driftscope
