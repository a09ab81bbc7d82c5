// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonOptions.h"
#include "base/TaskContext.h"
#include "model/Comparison.h"
#include "model/ComparisonReport.h"
#include "model/TensorSource.h"

namespace driftscope {

class DTensorGatherer;

/// Comparisons that an earlier process computed.
struct StoredResults
{
    ComparisonOptions options; ///< What they were computed with.
    std::function<ComparisonPtr(std::size_t dumpPairIndex, const TaskContext &)> load;
    ComparisonReportPtr report; ///< Null if it must be aggregated again, as for a selection of the dump pairs.
};

/// What a ComparisonPipeline compares.
struct ComparisonPlan
{
    ComparisonOptions options;
    std::vector<DumpPair> dumpPairs; ///< Never empty.
    std::vector<DumpPair> baselines; ///< By dump pair; empty without a baseline run.
    Diagnostics diagnostics; ///< What was found, proposed and skipped while planning.
    std::shared_ptr<const TensorSource> tensors; ///< Null for stored results whose dumps are unreachable.
    std::optional<StoredResults> stored; ///< If set, these replace importing and comparing the dumps.
    bool hasMissingParts = false;
    std::shared_ptr<DTensorGatherer> dtensors; ///< Null for stored results.
};

/// Discovers the dumps that @p options names, and decides which to compare with which. Throws Error.
ComparisonPlan planComparison(ComparisonOptions options, const TaskContext &task = {});

} // namespace driftscope
