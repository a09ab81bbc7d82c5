// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonPipeline.h"

namespace driftscope {

/// The latest comparison of one dump pair and the latest report, each with the options that it was computed with, so
/// that a change of options repeats only the stages that it invalidates. A value: a job works on a copy.
class StageCache
{
public:
    /// Null until stored. Either may be older than the current options.
    const ComparisonPtr &comparison() const { return m_comparison; }
    const ComparisonReportPtr &report() const { return m_report; }
    /// False for a preview, whose measurements are incomplete.
    bool hasCompleteComparison() const { return m_comparison && !m_comparison->isPreview; }

    void storeComparison(const ComparisonPipeline &pipeline, std::size_t dumpPairIndex, ComparisonPtr comparison);
    void storeReport(const ComparisonPipeline &pipeline, ComparisonReportPtr report);

    /// Whether @p pipeline would compute the cached report again, suppressions aside.
    bool isReportValid(const ComparisonPipeline &pipeline) const;
    /// The report of @p pipeline, computed from what is still valid. @p onComparison receives the comparison of the
    /// cached dump pair (initially the first), and any preview of it, as soon as that is known.
    ComparisonReport computeReport(const ComparisonPipeline &pipeline, const TaskContext &task,
                                   const ComparisonPipeline::ComparisonCallback &onComparison) const;

private:
    std::size_t m_dumpPairIndex = 0;
    ComparisonPtr m_comparison;
    ComparisonOptions m_comparisonOptions;
    ComparisonReportPtr m_report;
    ComparisonOptions m_reportOptions;
};

} // namespace driftscope
