// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/hierarchy/Passes.h"

#include <algorithm>

namespace driftscope {
namespace {

bool isFirstRun(const Node &node)
{
    return node.direction == Direction::Forward && !node.isRecomputed;
}

/// Hooks and optimizers also make forward calls after a backward pass. A new micro-step needs a module or a call
/// that is differentiated later, and it starts at the first call that the opening forward pass made too.
void numberTopLevel(HierarchyBuildState &draft)
{
    Dump &dump = draft.dump;
    const auto getSite
        = [&](NodeId node) { return pairKey(draft.nodes[node].callee.index(), dump.findUserFrame(node).index()); };
    const std::span<const NodeId> roots = dump.tree.roots();
    NodeMap openingSites;
    std::int32_t step = 0;
    bool isAfterBackward = false;
    bool isOpening = true;
    std::size_t start = roots.size();
    for (std::size_t index = 0; index < roots.size(); ++index) {
        const NodeId node = roots[index];
        if (!isFirstRun(dump.nodes[node])) {
            isAfterBackward = !openingSites.empty();
            isOpening = openingSites.empty();
            start = roots.size();
        } else if (isOpening) {
            openingSites.emplace(getSite(node), node);
        } else if (isAfterBackward) {
            const bool isProof = draft.isModule(node) || draft.nodes[node].backward;
            if (isProof || openingSites.contains(getSite(node)))
                start = std::min(start, index);
            if (isProof) {
                ++step;
                isAfterBackward = false;
                for (; start < index; ++start)
                    dump.nodes[roots[start]].microStep = step;
            }
        }
        dump.nodes[node].microStep = step;
    }
}

} // namespace

void numberMicroSteps(HierarchyBuildState &draft)
{
    Dump &dump = draft.dump;
    if (!draft.hasMicroSteps)
        numberTopLevel(draft);
    const std::vector<NodeId> &topDown = dump.tree.topDown();
    const auto isStated = [&](NodeId node) { return draft.hasMicroSteps && draft.nodes[node].hasEntry; };
    for (const NodeId node : topDown) {
        if (const NodeId parent = dump.tree.parent(node); parent && !isStated(node))
            dump.nodes[node].microStep = dump.nodes[parent].microStep;
    }
    // In a pipeline, the backward pass of one micro-step runs after the forward passes of later ones.
    for (const NodeId id : topDown) {
        Node &node = dump.nodes[id];
        const NodeId forward = node.forward ? node.forward : id;
        const NodeId original = dump.nodes[forward].original ? dump.nodes[forward].original : forward;
        const NodeId parent = dump.tree.parent(id);
        if (original != id)
            node.microStep = dump.nodes[original].microStep;
        else if (parent && !isStated(id))
            node.microStep = dump.nodes[parent].microStep;
    }
}

} // namespace driftscope
