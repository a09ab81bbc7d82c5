// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonPlan.h"

namespace driftscope {

/// The input of the alignment stage.
struct ImportedPair
{
    DumpPtr target;
    DumpPtr bench; ///< Null when a single run is shown.
    std::shared_ptr<const TimeSeriesPair> timeSeries; ///< As in Comparison.
    std::shared_ptr<const ReportedResultTable> reportedResults;
    bool hasStateAfterUpdate = false; ///< As in MonitorOutput, for both sides of `timeSeries`.
};

/// Imports both sides and merges their ranks. A monitor keeps only the selected steps, and an offline result supplies
/// its own bench. Throws Error if the sides are of kinds that cannot be compared.
ImportedPair importDumpPair(const ComparisonPlan &plan, std::size_t dumpPairIndex, const TaskContext &task);

/// @p compared, with the baseline run of the dump pair as its target. Nothing if the plan has none.
std::optional<ImportedPair> importBaseline(const ComparisonPlan &plan, std::size_t dumpPairIndex,
                                           const ImportedPair &compared, const TaskContext &task);

} // namespace driftscope
