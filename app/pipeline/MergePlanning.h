// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonOptions.h"
#include "base/TaskContext.h"
#include "model/ComparisonReport.h"

#include <map>

namespace driftscope {

/// Decides whether the ranks of a step are merged before they are compared, and which with which.
class MergePlanner
{
public:
    MergePlanner(const ComparisonOptions &options, Diagnostics &diagnostics, const TaskContext &task);

    /// Empty unless the request states a layout or the two runs' layouts differ. @p bench is empty for a single run.
    /// Throws Error if a stated layout does not fit.
    std::vector<DumpPair> plan(const std::vector<DumpSource> &target, const std::vector<DumpSource> &bench);

private:
    struct Grids
    {
        RankGrid target;
        RankGrid bench;
    };

    std::optional<Grids> findGrids(const std::vector<DumpSource> &target, const std::vector<DumpSource> &bench);
    /// For runs in which several ranks of one do the work of one rank of the other: each on a part of its tokens, or
    /// all on the same. The profiles start with each run's first rank.
    std::optional<Grids> inferDataParallelGrids(const std::vector<DumpSource> &target,
                                                const std::vector<DumpSource> &bench,
                                                std::vector<RankProfile> &targetProfiles,
                                                std::vector<RankProfile> &benchProfiles);
    std::optional<Grids> inferGrids(const std::vector<DumpSource> &target, const std::vector<DumpSource> &bench);

    const ComparisonOptions &m_options;
    Diagnostics &m_diagnostics;
    const TaskContext &m_task;
    /// A run keeps its layout, so dumps are read for the first step only that has these ranks.
    std::map<std::array<std::vector<int>, 2>, std::optional<Grids>> m_known;
};

} // namespace driftscope
