// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/distributed/merge/ShardingInference.h"

namespace driftscope {

// Data, context and expert parallelism give each rank a part of the tokens, and all ranks the same weights.

/// Corrects @p cuts, which inferSharding() chose for tensor parallelism, for ranks that split the tokens. Returns the
/// factor that turns a rank's gradients into the whole model's: 1, or one over the number of ranks if each rank
/// averages the loss over its own tokens.
double inferTokenSharding(const Shards &shards, const ReferenceShard &guide, Table<ValueId, ShardingSpec> &cuts,
                          const TaskContext &task);

} // namespace driftscope
