// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/JoinShards.h"

#include "compare/distributed/merge/DumpCopier.h"
#include "model/Derive.h"

#include <algorithm>

namespace driftscope {
namespace {

class ShardJoiner
{
public:
    ShardJoiner(const Shards &shards, const Table<ValueId, ShardingSpec> &cuts, const TaskContext &task)
        : m_shards(shards)
        , m_cuts(cuts)
        , m_task(task)
        , m_joinedValues(shards.lead().values.size())
    {
        for (std::size_t shard = 0; shard < shards.count(); ++shard) {
            m_copiers.emplace_back(shards.dump(shard), m_joined);
            m_joinedNodes.emplace_back(shards.dump(shard).nodes.size());
        }
    }

    Dump join(double gradientFactor) &&
    {
        const std::vector<Origin> origins = listNodes();
        for (const Origin &origin : origins)
            addNode(origin);
        link(origins);
        for (const ValueId value : m_shards.lead().values.ids()) {
            if (value.index() % 4096 == 0)
                m_task.throwIfCancelled();
            if (m_cuts[value].kind == ShardingSpec::Kind::Concatenate || m_cuts[value].kind == ShardingSpec::Kind::Sum)
                derive(value);
        }
        for (const ValueId value : m_shards.lead().values.ids()) {
            if (m_cuts[value].kind == ShardingSpec::Kind::Sum)
                describeSum(value);
        }
        for (const NodeId node : gradientFactor == 1 ? IdRange<NodeId>() : m_joined.nodes.ids()) {
            const Origin &origin = origins[node.index()];
            if (m_joined.nodes[node].direction != Direction::Forward
                && (origin.shard != 0 || !m_shards.counterpart(1, origin.node)))
                scaleValues(node, gradientFactor);
        }
        return std::move(m_joined);
    }

private:
    struct Origin
    {
        std::size_t shard = 0;
        NodeId node;
        std::size_t leadNodesBefore = 0; ///< How many of the lead's nodes finish no later than it.
    };

    std::vector<Origin> listNodes() const
    {
        const Dump &lead = m_shards.lead();
        std::vector<Origin> origins;
        for (const NodeId node : lead.nodes.ids())
            origins.push_back({0, node, node.index() + std::size_t{1}});
        for (std::size_t shard = 1; shard < m_shards.count(); ++shard) {
            Table<NodeId, NodeId> getLead(m_shards.dump(shard).nodes.size());
            for (const NodeId node : lead.nodes.ids()) {
                if (const NodeId counterpart = m_shards.counterpart(shard, node))
                    getLead[counterpart] = node;
            }
            std::size_t before = 0;
            for (const NodeId node : getLead.ids()) {
                if (getLead[node])
                    before = getLead[node].index() + std::size_t{1};
                else
                    origins.push_back({shard, node, before});
            }
        }
        std::ranges::stable_sort(origins, {}, &Origin::leadNodesBefore);
        return origins;
    }

    void addNode(const Origin &origin)
    {
        const NodeId id(m_joined.nodes.size());
        if (id.index() % 4096 == 0)
            m_task.throwIfCancelled();
        Node node = m_copiers[origin.shard].node(origin.node);
        m_joinedNodes[origin.shard][origin.node] = id;
        for (const ValueId value : m_shards.dump(origin.shard).nodes[origin.node].values) {
            if (origin.shard == 0)
                m_joinedValues[value] = m_joined.values.add(representative(value, id));
            else
                m_joined.values.add(m_copiers[origin.shard].value(value, id));
            ++node.values.count;
        }
        for (std::size_t shard = 1; origin.shard == 0 && shard < m_shards.count(); ++shard) {
            const NodeId counterpart = m_shards.counterpart(shard, origin.node);
            if (!counterpart)
                continue;
            m_joinedNodes[shard][counterpart] = id;
            const Node own = m_copiers[shard].node(counterpart);
            node.isFlaggedNan |= own.isFlaggedNan;
            if (own.name != node.name)
                m_joined.shardNames.push_back({id, own.source, own.name});
        }
        m_joined.nodes.add(node);
    }

    Value representative(ValueId id, NodeId owner)
    {
        const ShardingSpec &cut = m_cuts[id];
        Value value = m_copiers[cut.shard].value(m_shards.counterpart(cut.shard, id), owner);
        value.role = m_shards.lead().values[id].role;
        if (cut.kind == ShardingSpec::Kind::Scaled && value.kind == ValueKind::Size) {
            std::vector<std::int64_t> lengths = m_joined.shapes[value.shape].dimensions;
            std::int64_t &length = lengths[static_cast<std::size_t>(cut.axis)];
            length = makeShape(std::array{length, static_cast<std::int64_t>(m_shards.count())}).elementCount;
            value.shape = m_joined.shapes.intern(lengths);
            value.text = m_joined.strings.intern(m_joined.shapes[value.shape].text);
        } else if (cut.kind == ShardingSpec::Kind::Scaled) {
            const double whole = value.statistics[0] * static_cast<double>(m_shards.count());
            value.statistics.fill(whole);
            value.text = m_joined.strings.intern(std::to_string(static_cast<std::int64_t>(std::min(whole, 9e18))));
        } else if (cut.kind == ShardingSpec::Kind::Unknown) {
            value.statistics = {};
            value.forms = {};
            value.file = value.checksum = value.text = {};
        }
        return value;
    }

    void link(const std::vector<Origin> &origins)
    {
        Table<NodeId, NodeId> parents(origins.size());
        Table<NodeId, std::uint32_t> positions(origins.size());
        std::vector<NodeId> order;
        for (const NodeId id : m_joined.nodes.ids()) {
            const Origin &origin = origins[id.index()];
            const Dump &dump = m_shards.dump(origin.shard);
            const auto joined = [&](NodeId own) { return own ? m_joinedNodes[origin.shard][own] : own; };
            m_joined.nodes[id].forward = joined(dump.nodes[origin.node].forward);
            m_joined.nodes[id].original = joined(dump.nodes[origin.node].original);
            parents[id] = joined(dump.tree.parent(origin.node));
            positions[id] = dump.tree.positionInParent(origin.node);
            order.push_back(id);
        }
        // Another rank's extra call goes before the lead's call that has its position.
        std::ranges::stable_sort(order, {},
                                 [&](NodeId id) { return std::pair(positions[id], origins[id.index()].shard == 0); });
        m_joined.tree = Tree<NodeId>(std::move(parents), order);
    }

    void derive(ValueId value)
    {
        const ShardingSpec &cut = m_cuts[value];
        const ValueId position = m_joinedValues[value];
        Derivation derivation{.operation = cut.kind == ShardingSpec::Kind::Sum ? Derivation::Operation::Sum
                                                                               : Derivation::Operation::Concatenate,
                              .axis = cut.axis,
                              .blocks = cut.blocks,
                              .isMirrored = cut.isMirrored,
                              .factor = cut.factor};
        for (std::size_t shard = 0; shard < (cut.partCount == 0 ? m_shards.count() : cut.partCount); ++shard) {
            const ValueId part = m_shards.counterpart(shard, value);
            // The collector saves no file for an empty shard.
            if (shard == 0 || m_shards.dump(shard).getShape(part).elementCount > 0)
                derivation.parts.push_back(
                    m_joined.values.add(m_copiers[shard].value(part, m_joined.values[position].node)));
        }
        replaceValue(position, std::move(derivation));
    }

    void replaceValue(ValueId value, Derivation derivation)
    {
        const ValueId derived = appendDerivedValue(m_joined, std::move(derivation));
        m_joined.values[value] = m_joined.values[derived];
        m_joined.values.pop_back();
    }

    void scaleValues(NodeId node, double factor)
    {
        for (const ValueId id : m_joined.nodes[node].values) {
            const Value value = m_joined.values[id];
            if (value.isTensor() && isInexact(value.dtype) && !m_joined.getShape(id).dimensions.empty())
                replaceValue(id, {.parts = {m_joined.values.add(value)}, .factor = factor});
        }
    }

    /// A sum's statistics do not follow from its terms': they are those of the collective that added it up, or none.
    /// A scalar's mean is its value.
    void describeSum(ValueId value)
    {
        const ValueId total = m_cuts[value].total;
        const Value known = total ? m_joined.values[m_joinedValues[total]] : Value();
        Value &sum = m_joined.values[m_joinedValues[value]];
        if (const std::optional<double> mean = sum.statistic(Statistic::Mean);
            !total && mean && m_joined.shapes[sum.shape].dimensions.empty()) {
            sum.statistics.fill(*mean);
            sum.forms.fill(NumberForm::Real);
            return;
        }
        sum.statistics = known.statistics;
        sum.forms = known.forms;
    }

    const Shards &m_shards;
    const Table<ValueId, ShardingSpec> &m_cuts;
    const TaskContext &m_task;
    Dump m_joined;
    std::vector<DumpCopier> m_copiers;
    std::vector<Table<NodeId, NodeId>> m_joinedNodes;
    Table<ValueId, ValueId> m_joinedValues;
};

} // namespace

Dump joinShards(const Shards &shards, const Table<ValueId, ShardingSpec> &cuts, double gradientFactor,
                const TaskContext &task)
{
    return ShardJoiner(shards, cuts, task).join(gradientFactor);
}

} // namespace driftscope
