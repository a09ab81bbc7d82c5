// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonPipeline.h"
#include "storage/DriftWriter.h"

#include <atomic>

namespace driftscope {

/// Keeps comparisons until their run is concluded, which may show that their findings are inherited. Beyond a number
/// of rows they wait on disk, so that memory does not grow with the run.
class ComparisonSpillBuffer
{
public:
    /// What does not fit goes to a nameless file in @p directory.
    ComparisonSpillBuffer(const ComparisonPipeline &pipeline, const std::string &directory,
                          std::size_t maxRowsInMemory = 100'000);

    /// Thread-safe.
    void hold(std::size_t dumpPairIndex, const ComparisonPtr &comparison, const TaskContext &task);
    /// Calls @p receive, on worker threads, with each comparison as the whole run sees it.
    void release(const ComparisonReport &result, const TaskContext &task,
                 const ComparisonPipeline::ComparisonCallback &receive);

private:
    const ComparisonPipeline &m_pipeline;
    std::string m_file;
    std::size_t m_maxRowsInMemory;
    std::atomic<std::size_t> m_rowCount = 0;
    std::vector<std::optional<ComparisonPtr>> m_held; ///< By dump pair; null for one on disk.
    std::once_flag m_opening;
    std::optional<DriftWriter> m_writer;
};

} // namespace driftscope
