// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/DTensors.h"

#include "base/ParallelIds.h"
#include "compare/distributed/merge/DumpCopier.h"
#include "model/Derive.h"
#include "model/Placement.h"

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <span>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

std::map<StringId, Placement> parsePlacements(const Dump &dump)
{
    std::map<StringId, Placement> placements;
    const auto hasPlacement = [&](ValueId value) { return bool(dump.values[value].placement); };
    for (const ValueId value : parallelFilterIds(dump.values.ids(), hasPlacement)) {
        if (const StringId text = dump.values[value].placement; !placements.contains(text))
            placements[text] = parsePlacement(dump.strings[text]).value_or(Placement());
    }
    return placements;
}

int getOwnRank(const Dump &dump)
{
    return dump.sources.front().rank.value_or(0);
}

struct ShardedAxis
{
    std::int64_t length = 0;
    std::int64_t meshStride = 0;
    int tensorAxis = 0;
};

/// Innermost mesh axis first: where FSDP2 and tensor parallelism shard one axis, FSDP2 splits the other's shard.
std::vector<ShardedAxis> listShardedAxes(const Placement &placement)
{
    std::vector<ShardedAxis> axes;
    std::int64_t stride = 1;
    for (std::size_t index = placement.meshAxes.size(); index-- > 0; stride *= placement.meshAxes[index].length) {
        const Placement::MeshAxis &axis = placement.meshAxes[index];
        if (axis.kind == Placement::Kind::Shard && axis.length > 1)
            axes.push_back({axis.length, stride, axis.tensorAxis});
    }
    return axes;
}

/// The positions in the mesh of the ranks that hold one copy of the tensor, that of @p rank among them.
std::vector<std::int64_t> listShardPositions(const Placement &placement, int rank)
{
    const auto own = std::ranges::find(placement.ranks, rank);
    if (own == placement.ranks.end())
        return {};
    std::vector<std::int64_t> positions = {own - placement.ranks.begin()};
    for (const ShardedAxis &axis : listShardedAxes(placement)) {
        std::vector<std::int64_t> expanded;
        for (const std::int64_t position : positions) {
            for (std::int64_t index = 0; index < axis.length; ++index)
                expanded.push_back(position + (index - position / axis.meshStride % axis.length) * axis.meshStride);
        }
        positions = std::move(expanded);
    }
    return positions;
}

class ShardGatherer
{
public:
    ShardGatherer(Dump &dump, const std::map<int, DumpPtr> &otherRanks)
        : m_dump(dump)
    {
        for (const auto &[rank, other] : otherRanks) {
            OtherRank &entry
                = m_otherRanks.try_emplace(rank, OtherRank{other.get(), DumpCopier(*other, dump), {}}).first->second;
            for (const NodeId node : other->nodes.ids())
                entry.nodesByName.emplace(other->getName(node), node);
        }
    }

    void gather()
    {
        const std::map<StringId, Placement> placements = parsePlacements(m_dump);
        std::size_t incompleteCount = 0;
        for (const ValueId id : IdRange<ValueId>{0, static_cast<std::uint32_t>(m_dump.values.size())}) {
            if (!m_dump.values[id].placement)
                continue;
            const Placement &placement = placements.at(std::exchange(m_dump.values[id].placement, {}));
            // The collector writes the partial norms of gradient clipping as partial sums too, so none can be added.
            const bool isPartial = std::ranges::any_of(placement.meshAxes, [](const Placement::MeshAxis &axis) {
                return axis.kind >= Placement::Kind::PartialSum && axis.length > 1;
            });
            if (!isPartial && (listShardedAxes(placement).empty() || gatherValue(id, placement)))
                continue;
            incompleteCount += isPartial ? 0 : 1;
            clearValue(id, placement);
        }
        if (incompleteCount > 0) {
            m_dump.diagnostics.push_back(
                {Severity::Error, m_dump.sources.front().file,
                 TranslatableMessage::tr(
                     "DTensors that lack a shard were not compared: %1. Dump every rank of their device mesh.")
                     .arg(incompleteCount)});
        }
    }

private:
    struct OtherRank
    {
        const Dump *dump = nullptr;
        DumpCopier copier;
        std::unordered_map<std::string_view, NodeId> nodesByName;
    };

    /// Appends the shard of @p id that @p rank holds.
    ValueId appendShard(ValueId id, int rank)
    {
        const Value own = m_dump.values[id];
        if (rank == getOwnRank(m_dump))
            return m_dump.values.add(own);
        const auto other = m_otherRanks.find(rank);
        if (other == m_otherRanks.end())
            return {};
        const auto node = other->second.nodesByName.find(m_dump.getName(own.node));
        const IdRange<ValueId> ownValues = m_dump.nodes[own.node].values;
        if (node == other->second.nodesByName.end()
            || other->second.dump->nodes[node->second].values.count != ownValues.count)
            return {};
        const ValueId shard = other->second.dump->nodes[node->second].values[id.index() - ownValues.first];
        return other->second.dump->values[shard].placement
            ? m_dump.values.add(other->second.copier.value(shard, own.node))
            : ValueId();
    }

    ValueId concatenate(std::span<const ValueId> shards, int tensorAxis)
    {
        std::vector<ValueId> parts;
        std::ranges::copy_if(shards, std::back_inserter(parts),
                             [&](ValueId shard) { return m_dump.getShape(shard).elementCount > 0; });
        if (parts.empty())
            return shards.front();
        const auto axisCount = static_cast<int>(m_dump.getShape(parts.front()).dimensions.size());
        if (tensorAxis < -axisCount || tensorAxis >= axisCount)
            return {};
        return appendDerivedValue(m_dump, {.axis = (tensorAxis + axisCount) % axisCount, .parts = std::move(parts)});
    }

    bool gatherValue(ValueId id, const Placement &placement)
    {
        std::vector<ValueId> parts;
        for (const std::int64_t position : listShardPositions(placement, getOwnRank(m_dump)))
            parts.push_back(appendShard(id, placement.ranks[static_cast<std::size_t>(position)]));
        const std::vector<ShardedAxis> axes = listShardedAxes(placement);
        for (auto axis = axes.rbegin(); axis != axes.rend() && !std::ranges::contains(parts, ValueId()); ++axis) {
            const auto length = static_cast<std::size_t>(axis->length);
            std::vector<ValueId> joined;
            for (std::size_t first = 0; first < parts.size(); first += length)
                joined.push_back(concatenate(std::span(parts).subspan(first, length), axis->tensorAxis));
            parts = std::move(joined);
        }
        if (parts.size() != 1 || !parts.front())
            return false;
        m_dump.values[id] = m_dump.values[parts.front()];
        return true;
    }

    /// Leaves only the shape, in which the sharded lengths are unknown.
    void clearValue(ValueId id, const Placement &placement)
    {
        std::vector<std::int64_t> dimensions = m_dump.getShape(id).dimensions;
        for (const ShardedAxis &axis : listShardedAxes(placement)) {
            if (const auto index = static_cast<std::size_t>(axis.tensorAxis); index < dimensions.size())
                dimensions[index] = -1;
        }
        Value &value = m_dump.values[id];
        value.shape = m_dump.shapes.intern(dimensions);
        value.statistics = {};
        value.forms = {};
        value.file = value.checksum = value.text = {};
    }

    Dump &m_dump;
    std::map<int, OtherRank> m_otherRanks;
};

} // namespace

bool haveDifferentPlacements(const Dump &target, const Dump &bench)
{
    const auto listShardings = [](const Dump &dump) {
        std::set<std::pair<std::int64_t, int>> shardings;
        for (const auto &entry : parsePlacements(dump)) {
            for (const ShardedAxis &axis : listShardedAxes(entry.second))
                shardings.emplace(axis.length, axis.tensorAxis);
        }
        return shardings;
    };
    return listShardings(target) != listShardings(bench);
}

std::set<int> findShardRanks(const Dump &dump)
{
    std::set<int> ranks;
    for (const auto &entry : parsePlacements(dump)) {
        for (const std::int64_t position : listShardPositions(entry.second, getOwnRank(dump)))
            ranks.insert(entry.second.ranks[static_cast<std::size_t>(position)]);
    }
    ranks.erase(getOwnRank(dump));
    return ranks;
}

Dump extractDTensorCalls(const Dump &dump)
{
    Dump extract;
    DumpCopier copier(dump, extract);
    for (const NodeId id : dump.nodes.ids()) {
        const IdRange<ValueId> values = dump.nodes[id].values;
        if (std::ranges::none_of(std::span(dump.values).subspan(values.first, values.count),
                                 [](const Value &value) { return static_cast<bool>(value.placement); }))
            continue;
        Node node = copier.node(id);
        node.stack = {};
        node.values.count = values.count;
        const NodeId owner = extract.nodes.add(node);
        for (const ValueId value : values)
            extract.values.add(copier.value(value, owner));
    }
    extract.frames.clear();
    extract.stacks.clear();
    extract.diagnostics.clear();
    return extract;
}

Dump gatherDTensors(Dump dump, const std::map<int, DumpPtr> &otherRanks)
{
    ShardGatherer(dump, otherRanks).gather();
    return dump;
}

} // namespace driftscope
