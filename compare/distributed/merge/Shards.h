// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"

namespace driftscope {

/// The tensor-parallel ranks of one model, with each node and value of the first, the lead, found on the others.
class Shards
{
public:
    Shards(std::vector<DumpPtr> dumps, const TaskContext &task);

    std::size_t count() const { return m_dumps.size(); }
    const Dump &dump(std::size_t shard) const { return *m_dumps[shard]; }
    const Dump &lead() const { return dump(0); }

    /// None where that rank did not make the call, or has no such value.
    NodeId counterpart(std::size_t shard, NodeId node) const
    {
        return m_nodes[shard].empty() ? node : m_nodes[shard][node];
    }
    ValueId counterpart(std::size_t shard, ValueId value) const
    {
        return m_values[shard].empty() ? value : m_values[shard][value];
    }

    /// Removes the counterparts of the lead's @p node: the other ranks' calls are calls of their own.
    void separate(NodeId node);

    /// Whether every rank has this value, and of the same kind.
    bool isOnAll(ValueId value) const;

private:
    std::vector<DumpPtr> m_dumps;
    std::vector<Table<NodeId, NodeId>> m_nodes; ///< Empty for a rank whose ids are the lead's.
    std::vector<Table<ValueId, ValueId>> m_values;
};

} // namespace driftscope
