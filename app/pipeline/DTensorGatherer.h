// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace driftscope {

/// Makes the DTensors of a dump whole, from the dumps in the rank directories beside it. It keeps the shards of the
/// latest steps, so that comparing all ranks of a step does not read each of them once for every other. Thread-safe.
class DTensorGatherer
{
public:
    /// @p dump itself if it has no DTensor.
    DumpPtr gather(const DumpPtr &dump, const TaskContext &task);

private:
    struct Step
    {
        std::string directory;
        std::map<int, DumpPtr> shardsByRank; ///< Null for a rank that cannot be read.
    };

    std::shared_ptr<Step> findStep(const std::string &directory);

    std::mutex m_mutex; ///< Guards `m_steps` and what they hold.
    std::deque<std::shared_ptr<Step>> m_steps; ///< The newest first.
};

} // namespace driftscope
