// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/Schedule.h"

#include <algorithm>
#include <charconv>
#include <map>

namespace driftscope {
namespace {

bool startsPass(const Node &node)
{
    return node.kind == NodeKind::Module && node.direction == Direction::Forward && !node.isRecomputed;
}

/// A model has no node of its own, so a chunk number is never a whole path, as a layer's number can be.
std::optional<int> getChunk(const Dump &dump, const Node &node)
{
    const std::string_view path = dump.strings[node.path];
    const std::size_t dot = path.find('.');
    return dot == std::string_view::npos ? std::nullopt : segmentNumber(path.substr(0, dot));
}

bool hasChunkNumbers(const Dump &dump)
{
    bool hasModules = false;
    for (const NodeId root : dump.tree.roots()) {
        if (startsPass(dump.nodes[root]) && !getChunk(dump, dump.nodes[root]))
            return false;
        hasModules |= startsPass(dump.nodes[root]);
    }
    return hasModules;
}

NodeId rootAbove(const Dump &dump, NodeId node)
{
    while (dump.tree.parent(node))
        node = dump.tree.parent(node);
    return node;
}

} // namespace

std::optional<int> segmentNumber(std::string_view segment)
{
    std::uint16_t number = 0;
    const auto [end, error] = std::from_chars(segment.data(), segment.data() + segment.size(), number);
    return error == std::errc() && end == segment.data() + segment.size() ? std::optional<int>(number) : std::nullopt;
}

StageSchedule readSchedule(const Dump &dump, int stage, int stageCount)
{
    StageSchedule schedule{hasChunkNumbers(dump),
                           Table<NodeId, SchedulePosition>(dump.nodes.size(), SchedulePosition{0, false, stage})};
    struct Chunk
    {
        StringId firstModule; ///< Each call of it begins a micro-batch.
        int microBatch = -1;
    };
    std::map<int, Chunk> chunks;
    std::optional<SchedulePosition> current;
    int lastMicroBatch = 0;
    std::vector<NodeId> waiting; // Calls after a backward pass prepare the next forward one, if that comes next.
    const auto release = [&](const SchedulePosition &pass) {
        for (const NodeId node : waiting)
            schedule.passes[node] = pass;
        waiting.clear();
    };
    for (const NodeId root : dump.tree.roots()) {
        const Node &node = dump.nodes[root];
        if (startsPass(node)) {
            const int number = schedule.hasChunks ? getChunk(dump, node).value_or(0) : 0;
            Chunk &chunk = chunks.try_emplace(number, Chunk{node.path}).first->second;
            chunk.microBatch += chunk.firstModule == node.path ? 1 : 0;
            current = {chunk.microBatch, false, number * stageCount + stage};
        } else if (node.forward) {
            const SchedulePosition &forward = schedule.passes[rootAbove(dump, node.forward)];
            if (!current)
                waiting.clear(); // A dump without modules has one forward pass.
            current = {forward.microBatch, true, forward.virtualStage};
        } else if (!current || current->isBackward) {
            waiting.push_back(root);
            continue;
        }
        lastMicroBatch = std::max(lastMicroBatch, current->microBatch);
        release(*current);
        schedule.passes[root] = *current;
    }
    if (current) // What follows the last backward pass comes after that of every stage.
        release({lastMicroBatch, true, -1});
    for (const NodeId node : dump.tree.topDown()) {
        if (const NodeId parent = dump.tree.parent(node))
            schedule.passes[node] = schedule.passes[parent];
    }
    return schedule;
}

} // namespace driftscope
