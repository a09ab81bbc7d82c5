// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/distributed/merge/ShardingInference.h"

namespace driftscope {

/// The lead's dump with every value made whole as @p cuts say, and with the calls that only other ranks made.
/// @p gradientFactor multiplies the gradients of calls that not all ranks made.
Dump joinShards(const Shards &shards, const Table<ValueId, ShardingSpec> &cuts, double gradientFactor,
                const TaskContext &task);

} // namespace driftscope
