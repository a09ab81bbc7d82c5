// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"
#include "model/Mapping.h"
#include "model/TensorSource.h"

namespace driftscope {

/// The dumps of the ranks that hold one model between them, ordered by pipeline stage and then by shard.
struct SplitModel
{
    std::vector<DumpPtr> dumps; ///< Empty for the bench of a single run.
    std::size_t shardCount = 1;
};

struct MergedModels
{
    DumpPtr target;
    DumpPtr bench;
};

/// Makes each side one dump, as if its model had run on one rank. Each side's shapes show how the other was cut.
/// Nodes keep the names that their own rank gave them.
MergedModels mergeRanks(SplitModel target, SplitModel bench, const Mapping &mapping, const TensorSource &tensors,
                        const TaskContext &task = {});

} // namespace driftscope
