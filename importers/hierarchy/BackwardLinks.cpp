// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/ParallelIds.h"
#include "importers/hierarchy/Passes.h"

#include <algorithm>
#include <set>

namespace driftscope {
namespace {

bool isBackwardModule(const Node &node)
{
    return node.kind == NodeKind::Module && node.direction == Direction::Backward;
}

/// A counter of their own numbers each module's backward calls 0, 1, 2 in the order in which they ran.
bool backwardCallsCountUp(const HierarchyBuildState &draft)
{
    Table<CalleeId, std::int32_t> expected(draft.calleeCount);
    for (const NodeId id : draft.nodes.ids()) {
        const Node &node = draft.dump.nodes[id];
        if (isBackwardModule(node) && node.call != expected[draft.nodes[id].callee]++)
            return false;
    }
    return true;
}

/// False for a call under no_grad, such as the first run of a checkpointed block.
bool mayBeDifferentiated(const Dump &dump, NodeId node)
{
    bool hasOutput = false;
    for (const ValueId id : dump.nodes[node].values) {
        const Value &value = dump.values[id];
        if (value.role == ValueRole::Output && value.isTensor()) {
            if (value.requiresGrad.value_or(true))
                return true;
            hasOutput = true;
        }
    }
    return !hasOutput;
}

/// For each node, the backward node that mirrors it, or else the one that mirrors its nearest ancestor.
Table<NodeId, NodeId> backwardHomes(HierarchyBuildState &draft)
{
    Table<NodeId, NodeId> homes(draft.nodes.size());
    const Tree<NodeId> tree = draft.tree();
    for (const NodeId node : tree.topDown()) {
        const HierarchyBuildNode &entry = draft.nodes[node];
        if (!draft.isForward(node) || draft.dump.nodes[node].kind == NodeKind::Group)
            homes[node] = node;
        else if (entry.backward)
            homes[node] = entry.backward;
        else if (entry.parent)
            homes[node] = homes[entry.parent];
    }
    return homes;
}

void moveNode(HierarchyBuildState &draft, NodeId node, NodeId parent)
{
    // The collector often leaves a backward node's parent open. Filling that in repairs nothing.
    if (const NodeId stated = std::exchange(draft.nodes[node].parent, parent); stated && stated != parent)
        draft.dump.nodes[node].hasRepairedParent = true;
}

} // namespace

void linkByCallNumber(HierarchyBuildState &draft)
{
    Dump &dump = draft.dump;
    const auto callKey = [&](NodeId node) { return pairKey(draft.nodes[node].callee.index(), dump.nodes[node].call); };
    NodeMap backwardCalls;
    backwardCalls.reserve(std::ranges::count(dump.nodes, Direction::Backward, &Node::direction));
    for (const NodeId node : draft.nodes.ids()) {
        if (dump.nodes[node].direction == Direction::Backward)
            backwardCalls.emplace(callKey(node), node);
    }
    parallelForIds(draft.nodes.ids(), {}, [&](NodeId node) {
        const auto found = draft.isForward(node) ? backwardCalls.find(callKey(node)) : backwardCalls.end();
        if (found != backwardCalls.end())
            draft.nodes[node].backward = found->second;
    });
    // Of the forward calls with one name, the first is differentiated.
    for (const NodeId node : draft.nodes.ids()) {
        NodeId &backward = draft.nodes[node].backward;
        if (backward && dump.nodes[backward].forward)
            backward = {};
        else if (backward)
            dump.nodes[backward].forward = node;
    }
}

void relinkSeparatelyCounted(HierarchyBuildState &draft)
{
    if (!backwardCallsCountUp(draft))
        return;
    Dump &dump = draft.dump;
    Table<CalleeId, std::set<NodeId>> waiting(draft.calleeCount);
    Table<NodeId, NodeId> shownByChildren(draft.nodes.size());
    for (const NodeId id : draft.nodes.ids()) {
        Node &node = dump.nodes[id];
        std::set<NodeId> &calls = waiting[draft.nodes[id].callee];
        if (draft.isForwardModule(id)) {
            draft.nodes[id].backward = {};
            if (mayBeDifferentiated(dump, id) && !(node.original && mayBeDifferentiated(dump, node.original)))
                calls.insert(id);
        } else if (isBackwardModule(node) && !calls.empty()) {
            // API calls keep their numbers, so the children know. Without them, the last call is undone first.
            node.forward = calls.contains(shownByChildren[id]) ? shownByChildren[id] : *calls.rbegin();
            calls.erase(node.forward);
            draft.nodes[node.forward].backward = id;
        } else if (isBackwardModule(node) && node.forward && !draft.nodes[node.forward].backward) {
            draft.nodes[node.forward].backward = id;
        }

        const NodeId parent = draft.nodes[id].parent;
        const NodeId forwardParent = node.forward ? draft.nodes[node.forward].parent : NodeId();
        if (parent && forwardParent && draft.nodes[parent].callee == draft.nodes[forwardParent].callee)
            shownByChildren[parent] = forwardParent;
    }
}

void linkGradients(HierarchyBuildState &draft)
{
    // A gradient's own number counts gradients, not calls. It belongs to its module's nearest backward call in the
    // same backward pass: usually the next one, but the previous one for a shared weight or an embedding.
    Dump &dump = draft.dump;
    Table<CalleeId, NodeId> lastForward(draft.calleeCount);
    Table<CalleeId, NodeId> lastBackward(draft.calleeCount);
    Table<CalleeId, NodeId> lastGradient(draft.calleeCount);
    NodeId passStart(0);
    const auto attach = [&](NodeId gradient, NodeId backward) {
        draft.nodes[gradient].parent = backward;
        dump.nodes[gradient].forward = dump.nodes[backward].forward;
    };
    for (const NodeId node : draft.nodes.ids()) {
        const CalleeId callee = draft.nodes[node].callee;
        if (!draft.isModule(node))
            continue;
        if (draft.isForward(node)) {
            lastForward[callee] = node;
            passStart = dump.nodes[node].isRecomputed ? passStart : node;
        } else if (dump.nodes[node].direction == Direction::Gradient) {
            dump.nodes[node].forward = lastForward[callee];
            if (lastBackward[callee] && lastBackward[callee] >= passStart)
                attach(node, lastBackward[callee]);
            lastGradient[callee] = node;
        } else {
            const NodeId previous = std::exchange(lastBackward[callee], node);
            const NodeId gradient = std::exchange(lastGradient[callee], {});
            if (gradient && gradient >= passStart
                && (!previous || previous < passStart
                    || node.index() - gradient.index() <= gradient.index() - previous.index()))
                attach(gradient, node);
        }
    }
}

void mirrorForwardHierarchy(HierarchyBuildState &draft)
{
    Dump &dump = draft.dump;
    Table<NodeId, NodeId> homes = backwardHomes(draft);
    const auto homeAround = [&](NodeId forward) {
        const NodeId parent = draft.nodes[forward].parent;
        return parent ? homes[parent] : NodeId();
    };

    bool forwardCallsMoved = false;
    for (const NodeId id : draft.nodes.ids()) {
        const Node &node = dump.nodes[id];
        const NodeId parent = draft.nodes[id].parent;
        const bool startsRecomputation = node.original && !(parent && dump.nodes[parent].isRecomputed);
        // An in-place operation can leave a backward module open into the next forward pass.
        const bool hasStaleParent
            = draft.isForwardModule(id) && !node.isRecomputed && parent && !draft.isForward(parent);
        if (startsRecomputation || hasStaleParent) {
            moveNode(draft, id, startsRecomputation ? homeAround(node.original) : NodeId());
            forwardCallsMoved = true;
        }
    }
    if (forwardCallsMoved)
        homes = backwardHomes(draft);

    for (const NodeId id : draft.nodes.ids()) {
        const Node &node = dump.nodes[id];
        if (node.forward && node.direction == Direction::Backward)
            moveNode(draft, id, homeAround(node.forward));
        else if (node.forward && !draft.nodes[id].parent)
            draft.nodes[id].parent = homes[node.forward];
    }
}

} // namespace driftscope
