// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/outcomes/UpdatePhase.h"

#include <string_view>

namespace driftscope {
namespace {

UpdatePhase classifyStack(const Dump &dump, StackId stack, const Table<FrameId, UpdatePhase> &framePhases)
{
    for (const FrameId frame : dump.stacks[stack]) {
        if (framePhases[frame] != UpdatePhase::None)
            return framePhases[frame];
    }
    return UpdatePhase::None;
}

Table<StackId, UpdatePhase> classifyStacks(const Dump &dump)
{
    Table<FrameId, UpdatePhase> framePhases(dump.frames.size());
    for (const FrameId frame : dump.frames.ids()) {
        const std::string_view file = dump.strings[dump.frames[frame].file];
        if (file.ends_with("/nn/utils/clip_grad.py"))
            framePhases[frame] = UpdatePhase::Clipping;
        else if (file.contains("/torch/optim/") || file.contains("/torch_npu/optim/"))
            framePhases[frame] = UpdatePhase::Optimizer;
    }
    Table<StackId, UpdatePhase> phases(dump.stacks.size());
    for (const StackId stack : dump.stacks.ids())
        phases[stack] = classifyStack(dump, stack, framePhases);
    return phases;
}

} // namespace

Table<NodeId, UpdatePhase> findUpdatePhases(const Dump &dump)
{
    const Table<StackId, UpdatePhase> stackPhases = classifyStacks(dump);
    Table<NodeId, UpdatePhase> phases(dump.nodes.size());
    for (const NodeId id : dump.tree.topDown()) {
        const Node &node = dump.nodes[id];
        const NodeId parent = dump.tree.parent(id);
        if (node.kind == NodeKind::Group && dump.getName(id) == "clip_grad")
            phases[id] = UpdatePhase::Clipping;
        else if (node.kind == NodeKind::Group && dump.getName(id) == "optimizer")
            phases[id] = UpdatePhase::Optimizer;
        else if (parent)
            phases[id] = phases[parent];
        else if (node.kind == NodeKind::Api && node.stack)
            phases[id] = stackPhases[node.stack];
    }
    return phases;
}

} // namespace driftscope
