// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/distributed/merge/ShardingInference.h"
#include "model/TensorSource.h"

namespace driftscope {

/// Sets ShardingSpec::blocks where shards do not simply follow one another: [gate, up] projections, heads folded
/// into the batch, or context parallelism's zigzag order. Shapes cannot show this, so a few elements are looked up in
/// the guide, which must have fewer shards.
void findInterleaving(const Shards &shards, const ReferenceShard &guide, const TensorSource &tensors,
                      Table<ValueId, ShardingSpec> &cuts, const TaskContext &task);

} // namespace driftscope
