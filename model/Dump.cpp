// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Dump.h"

#include <algorithm>

namespace driftscope {

NodeId Dump::findNode(std::string_view name) const
{
    for (const NodeId node : nodes.ids()) {
        if (getName(node) == name)
            return node;
    }
    return {};
}

FrameId Dump::findUserFrame(NodeId node) const
{
    if (!node || !nodes[node].stack || stacks[nodes[node].stack].empty())
        return {};
    const std::vector<FrameId> &stack = stacks[nodes[node].stack];
    const auto own = std::ranges::find_if(stack, [&](FrameId frame) { return !frames[frame].isFramework; });
    return own == stack.end() ? stack.front() : *own;
}

std::string_view Dump::getModulePath(NodeId node) const
{
    while (node && !nodes[node].path)
        node = tree.parent(node);
    return node ? strings[nodes[node].path] : std::string_view();
}

} // namespace driftscope
