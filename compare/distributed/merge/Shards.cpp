// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/Shards.h"

#include "base/Parallel.h"
#include "compare/alignment/Align.h"

namespace driftscope {
namespace {

bool ranSameProgram(const Dump &first, const Dump &second)
{
    if (first.nodes.size() != second.nodes.size())
        return false;
    for (const NodeId node : first.nodes.ids()) {
        if (first.getName(node) != second.getName(node)
            || first.nodes[node].values.count != second.nodes[node].values.count)
            return false;
    }
    return true;
}

} // namespace

Shards::Shards(std::vector<DumpPtr> dumps, const TaskContext &task)
    : m_dumps(std::move(dumps))
    , m_nodes(m_dumps.size())
    , m_values(m_dumps.size())
{
    parallelFor(count(), [&](std::size_t shard) {
        if (shard == 0 || ranSameProgram(lead(), dump(shard)))
            return;
        const Alignment alignment = align(m_dumps.front(), m_dumps[shard], {}, {task.stop, {}});
        m_nodes[shard].resize(lead().nodes.size());
        m_values[shard].resize(lead().values.size());
        for (const NodeId node : lead().nodes.ids())
            m_nodes[shard][node] = alignment.pairs[alignment.pairOfTarget[node]].bench;
        for (const AlignedValue &row : alignment.rows) {
            if (lead().values.ids().contains(row.target) && dump(shard).values.ids().contains(row.bench))
                m_values[shard][row.target] = row.bench;
        }
    });
}

void Shards::separate(NodeId node)
{
    for (std::size_t shard = 1; shard < count(); ++shard) {
        if (m_nodes[shard].empty()) {
            for (const NodeId id : lead().nodes.ids())
                m_nodes[shard].add(id);
            for (const ValueId id : lead().values.ids())
                m_values[shard].add(id);
        }
        m_nodes[shard][node] = {};
        for (const ValueId value : lead().nodes[node].values)
            m_values[shard][value] = {};
    }
}

bool Shards::isOnAll(ValueId value) const
{
    for (std::size_t shard = 1; shard < count(); ++shard) {
        const ValueId other = counterpart(shard, value);
        if (!other || dump(shard).values[other].kind != lead().values[value].kind)
            return false;
    }
    return true;
}

} // namespace driftscope
