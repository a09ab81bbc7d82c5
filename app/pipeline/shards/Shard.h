// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonPipeline.h"
#include "app/pipeline/shards/WorkerIndex.h"

namespace driftscope {

struct ShardOutcome
{
    std::size_t writtenCount = 0;
    std::size_t keptCount = 0; ///< Finished earlier, from the same dumps and options.
};

/// Compares this task's share of the dump pairs of @p pipeline, and writes one part for each into @p directory.
/// Throws Error or CancelledError; the parts finished by then stay.
ShardOutcome runShard(const ComparisonPipeline &pipeline, const WorkerIndex &worker, const std::string &directory,
                      const TaskContext &task = {});

} // namespace driftscope
