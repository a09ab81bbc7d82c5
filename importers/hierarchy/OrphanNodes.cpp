// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/hierarchy/Passes.h"

namespace driftscope {
namespace {

bool isBelowPath(std::string_view inner, std::string_view outer)
{
    if (outer == "__root__") // The ACL-graph dumper's name for the model.
        return inner != outer;
    return inner.size() > outer.size() && inner.starts_with(outer) && inner[outer.size()] == '.';
}

/// Whether @p call has the first tensor that @p module has in @p role, on the same side of the call.
bool sharesTensor(const Dump &dump, NodeId module, ValueRole role, NodeId call)
{
    for (const ValueId outer : dump.nodes[module].values) {
        if (dump.values[outer].role != role || !dump.values[outer].isTensor())
            continue;
        for (const ValueId inner : dump.nodes[call].values) {
            if (isProduced(dump.values[inner].role) == isProduced(role)
                && contentHash(dump.values[inner]) == contentHash(dump.values[outer]))
                return true;
        }
        break;
    }
    return false;
}

/// How many of the calls that finished last before @p module ran inside it. They start with its first submodule,
/// or with the first call that takes its input.
std::size_t countInside(const HierarchyBuildState &draft, NodeId module, const std::vector<NodeId> &waiting)
{
    const Dump &dump = draft.dump;
    std::size_t inside = 0;
    for (std::size_t count = 1; count <= waiting.size(); ++count) {
        const NodeId call = waiting[waiting.size() - count];
        if (draft.isModule(call)
            && !isBelowPath(dump.strings[dump.nodes[call].path], dump.strings[dump.nodes[module].path]))
            break;
        if (draft.isModule(call) || sharesTensor(dump, module, ValueRole::Input, call)
            || (count == 1 && sharesTensor(dump, module, ValueRole::Output, call)))
            inside = count;
    }
    return inside;
}

} // namespace

std::size_t inferMissingParents(HierarchyBuildState &draft)
{
    Dump &dump = draft.dump;
    std::size_t adopted = 0;
    std::vector<NodeId> waiting;
    for (const NodeId node : draft.nodes.ids()) {
        if (!dump.nodes[node].hasRecord || dump.nodes[node].direction == Direction::Gradient)
            continue;
        for (std::size_t inside = draft.isForwardModule(node) ? countInside(draft, node, waiting) : 0; inside > 0;
             --inside) {
            const NodeId stray = waiting.back();
            waiting.pop_back();
            draft.nodes[stray].parent = node;
            dump.nodes[stray].hasRepairedParent = true;
            // A call that never returned has no entry. Checkpointing ends every recomputation that way.
            const IdRange<ValueId> values = dump.nodes[stray].values;
            adopted += !values.empty() && isProduced(dump.values[values[values.count - 1]].role) ? 1 : 0;
        }
        if (draft.isForward(node) && !draft.nodes[node].hasEntry)
            waiting.push_back(node);
        else
            waiting.clear();
    }
    return adopted;
}

} // namespace driftscope
