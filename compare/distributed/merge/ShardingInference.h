// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/distributed/merge/Shards.h"

namespace driftscope {

/// The other run's first shard, whose shapes tell how this run's tensors were cut.
struct ReferenceShard
{
    const Dump *dump = nullptr; ///< Null for a single run.
    std::size_t shardCount = 1;
    Table<ValueId, ValueId> counterparts; ///< By value of the lead.
};

/// How the ranks' copies of one value make up the model's.
struct ShardingSpec
{
    enum class Kind : std::uint8_t {
        Undecided,
        Replica, ///< Every rank should hold the whole. `shard` is the one that is furthest from doing so.
        Concatenate,
        Sum,
        Scaled, ///< A length or a count that is divided among the ranks.
        Unknown, ///< The ranks differ in a way that has no counterpart in an unsplit model.
    };

    Kind kind = Kind::Undecided;
    std::size_t shard = 0;
    int axis = 0;
    std::int64_t blocks = 1; ///< As in Derivation.
    bool isMirrored = false;
    double factor = 1;
    std::size_t partCount = 0; ///< If not 0, only this many of the first ranks hold parts.
    ValueId total; ///< For a sum, the result of the collective that added it up.
};

/// One cut for each value of the lead.
Table<ValueId, ShardingSpec> inferSharding(const Shards &shards, const ReferenceShard &guide, const TaskContext &task);

} // namespace driftscope
