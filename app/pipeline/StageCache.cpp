// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/StageCache.h"

namespace driftscope {

void StageCache::storeComparison(const ComparisonPipeline &pipeline, std::size_t dumpPairIndex,
                                 ComparisonPtr comparison)
{
    m_dumpPairIndex = dumpPairIndex;
    m_comparison = std::move(comparison);
    m_comparisonOptions = pipeline.options();
}

void StageCache::storeReport(const ComparisonPipeline &pipeline, ComparisonReportPtr report)
{
    m_report = std::move(report);
    m_reportOptions = pipeline.options();
}

bool StageCache::isReportValid(const ComparisonPipeline &pipeline) const
{
    return m_report && pipeline.findInvalidatedStage(m_reportOptions) <= InvalidatedStage::Suppression;
}

ComparisonReport StageCache::computeReport(const ComparisonPipeline &pipeline, const TaskContext &task,
                                           const ComparisonPipeline::ComparisonCallback &onComparison) const
{
    if (!hasCompleteComparison()) {
        const auto forwardCachedPair = [&](std::size_t dumpPairIndex, const ComparisonPtr &comparison) {
            if (dumpPairIndex == m_dumpPairIndex)
                onComparison(dumpPairIndex, comparison);
        };
        return pipeline.compareAll(task, forwardCachedPair, forwardCachedPair);
    }
    const ComparisonPtr updated = pipeline.update(m_comparison, m_comparisonOptions, task);
    onComparison(m_dumpPairIndex, updated);
    const bool areOtherPairsValid = m_report && (pipeline.dumpPairs().size() == 1 || isReportValid(pipeline));
    return areOtherPairsValid ? pipeline.reaggregate(*m_report, m_dumpPairIndex, *updated) : pipeline.compareAll(task);
}

} // namespace driftscope
