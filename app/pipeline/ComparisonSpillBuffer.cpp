// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonSpillBuffer.h"

#include "app/pipeline/ComparisonScheduler.h"
#include "app/pipeline/SavedComparison.h"
#include "compare/distributed/CrossRankAttribution.h"
#include "storage/DriftFile.h"

#include <QScopeGuard>

#include <cstdio>
#include <filesystem>

namespace driftscope {

ComparisonSpillBuffer::ComparisonSpillBuffer(const ComparisonPipeline &pipeline, const std::string &directory,
                                             std::size_t maxRowsInMemory)
    : m_pipeline(pipeline)
    , m_file(makeHiddenSiblingPath(std::filesystem::path(directory) / ""))
    , m_maxRowsInMemory(maxRowsInMemory)
    , m_held(pipeline.dumpPairs().size())
{
}

void ComparisonSpillBuffer::hold(std::size_t dumpPairIndex, const ComparisonPtr &comparison, const TaskContext &task)
{
    const bool fits = m_held.size() == 1 || (m_rowCount += comparison->alignment->rows.size()) <= m_maxRowsInMemory;
    m_held[dumpPairIndex] = fits ? comparison : nullptr;
    if (fits)
        return;
    std::call_once(m_opening, [&] { m_writer.emplace(m_file); });
    m_writer->add(dumpPairIndex, *comparison, task);
}

void ComparisonSpillBuffer::release(const ComparisonReport &result, const TaskContext &task,
                                    const ComparisonPipeline::ComparisonCallback &receive)
{
    std::optional<DriftFile> stored;
    if (m_writer) {
        m_writer->commit(makeSavedReport(m_pipeline.plan(), result));
        const auto removal = qScopeGuard([&] { std::remove(m_file.c_str()); }); // An open file needs no name.
        stored.emplace(m_file, task);
    }
    scheduleComparisons(m_pipeline.dumpPairs(), {task.stop, {}},
                        [&](std::size_t dumpPairIndex, const TaskContext &loading) {
                            if (const std::optional<ComparisonPtr> held = std::exchange(m_held[dumpPairIndex], {}))
                                receive(dumpPairIndex,
                                        applyCrossRankAttribution(*held ? *held : stored->load(dumpPairIndex, loading),
                                                                  result, dumpPairIndex));
                        });
}

} // namespace driftscope
