// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "exporters/columns/Columns.h"
#include "model/RankTableRequest.h"

#include <map>
#include <mutex>

namespace driftscope {

/// Gathers chosen rows from the comparison of every rank, and writes them side by side, one sheet for each metric.
class RankTable
{
public:
    explicit RankTable(RankTableRequest request);

    /// Keeps only the chosen cells. Any thread may call it; @p dump pair orders the columns. Throws Error if a
    /// requested metric does not exist for this kind of dump.
    void add(std::size_t dumpPairIndex, const Comparison &comparison);

    /// Writes a workbook for each step into @p directory, and returns their paths. Throws Error if no row was chosen.
    std::vector<std::string> write(const std::string &directory, std::string_view timestamp,
                                   const TaskContext &task = {}) const;

    struct Entry
    {
        Cell cell; ///< Its text is in its buffer.
        Status status = Status::NotCompared;
    };

    struct Rank
    {
        int number = 0;
        std::vector<std::string> rowNames;
        std::vector<std::pair<std::string, std::vector<Entry>>> metrics; ///< Each with an entry for every row.
    };

private:
    RankTableRequest m_request;
    std::mutex m_mutex;
    std::map<std::optional<int>, std::map<std::size_t, Rank>> m_steps; ///< The ranks of a step, by dump pair.
};

} // namespace driftscope
