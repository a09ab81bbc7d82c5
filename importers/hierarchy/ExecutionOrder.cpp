// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/ParallelIds.h"
#include "importers/hierarchy/Passes.h"

#include <algorithm>
#include <ranges>

namespace driftscope {
namespace {

/// When a node finished.
struct Moment
{
    static constexpr std::uint32_t ownRecord = std::numeric_limits<std::uint32_t>::max();

    std::uint32_t recordsBefore = 0;
    std::uint32_t turn = ownRecord; ///< Among the nodes that finished between the same two records.
    std::uint32_t height = 0; ///< Puts a parent without a record after its last child.

    auto operator<=>(const Moment &) const = default;
};

using Moments = Table<NodeId, Moment>;

/// Replays construct.json, which lists API calls as they finish and modules as they start, against the records.
void placeUnrecorded(const HierarchyBuildState &draft, std::uint32_t recordCount, Moments &moments)
{
    std::vector<NodeId> mentioned(draft.nodes.size() + 1);
    for (const NodeId node : draft.nodes.ids())
        mentioned[draft.nodes[node].mention] = node;

    std::uint32_t finished = 0;
    for (std::uint32_t turn = 1; turn < mentioned.size() && mentioned[turn]; ++turn) {
        const NodeId node = mentioned[turn];
        if (node.index() < recordCount) {
            if (!draft.isModule(node))
                finished = std::max(finished, node.index() + 1);
            continue;
        }
        // Modules that started earlier and finish next are over by now, unless this call is inside them.
        for (; finished < recordCount; ++finished) {
            const NodeId next(finished);
            if (next == draft.nodes[node].parent || draft.nodes[next].mention > turn)
                break;
        }
        moments[node] = {finished, turn};
    }
}

/// msprobe 1.2.1 reserves a gradient's key in the forward pass, and debug.json does the same for a saved value.
void placeReservedGradients(const HierarchyBuildState &draft, std::uint32_t recordCount, Moments &moments)
{
    Table<CalleeId, NodeId> lastBackward(draft.calleeCount);
    std::uint32_t backwardEnd = recordCount;
    for (const NodeId node : IdRange<NodeId>{0, recordCount}) {
        if (draft.dump.nodes[node].direction == Direction::Backward) {
            lastBackward[draft.nodes[node].callee] = node;
            backwardEnd = node.index() + 1;
        }
    }
    for (const NodeId id : IdRange<NodeId>{0, recordCount}) {
        const Node &node = draft.dump.nodes[id];
        const std::uint32_t reversed = Moment::ownRecord - 1 - id.index();
        if (node.kind == NodeKind::Saved && node.direction == Direction::Backward) {
            moments[id] = {recordCount, reversed};
        } else if (node.direction == Direction::Gradient && !draft.nodes[id].hasCallNumber) {
            const NodeId backward = lastBackward[draft.nodes[id].callee];
            moments[id] = {backward ? backward.index() : backwardEnd, reversed};
        }
    }
}

void renumberNodes(HierarchyBuildState &draft, const std::vector<NodeId> &order)
{
    Dump &dump = draft.dump;
    Table<NodeId, NodeId> newIds(order.size());
    for (std::size_t index = 0; index < order.size(); ++index)
        newIds[order[index]] = NodeId(index);

    Table<NodeId, Node> nodes(order.size());
    Table<NodeId, HierarchyBuildNode> drafts(order.size());
    parallelForIds(nodes.ids(), {}, [&](NodeId id) {
        nodes[id] = dump.nodes[order[id.index()]];
        drafts[id] = draft.nodes[order[id.index()]];
        for (const ValueId value : nodes[id].values)
            dump.values[value].node = id;
        if (NodeId &parent = drafts[id].parent)
            parent = newIds[parent];
    });
    std::uint32_t valueCount = 0;
    bool valuesMove = false;
    for (Node &node : nodes) {
        valuesMove = valuesMove || (!node.values.empty() && node.values.first != valueCount);
        node.values.first = valueCount;
        valueCount += node.values.count;
    }
    if (valuesMove) {
        std::ranges::stable_sort(dump.values,
                                 [](const Value &left, const Value &right) { return left.node < right.node; });
    }
    dump.nodes = std::move(nodes);
    draft.nodes = std::move(drafts);
}

} // namespace

void sortIntoExecutionOrder(HierarchyBuildState &draft)
{
    const Table<NodeId, Node> &nodes = draft.dump.nodes;
    Moments moments(nodes.size());
    std::uint32_t recordCount = 0;
    for (; recordCount < nodes.size() && nodes[NodeId(recordCount)].hasRecord; ++recordCount)
        moments[NodeId(recordCount)].recordsBefore = recordCount;
    placeUnrecorded(draft, recordCount, moments);
    placeReservedGradients(draft, recordCount, moments);

    std::vector<NodeId> order = draft.tree().topDown();
    for (const NodeId node : std::views::reverse(order)) {
        if (const NodeId parent = draft.nodes[node].parent; parent && !nodes[parent].hasRecord) {
            Moment after = moments[node];
            ++after.height;
            moments[parent] = std::max(moments[parent], after);
        }
    }
    // Records and the other nodes are each nearly in order already, which suits a merge sort.
    for (const NodeId node : nodes.ids())
        order[node.index()] = node;
    std::ranges::stable_sort(order, [&](NodeId left, NodeId right) { return moments[left] < moments[right]; });
    renumberNodes(draft, order);
}

} // namespace driftscope
