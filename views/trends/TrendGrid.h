// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Comparison.h"
#include "model/ComparisonReport.h"
#include "model/TimeSeries.h"
#include "views/plots/HeatMap.h"

namespace driftscope {

/// Which tensors a heat map lists, and what colours them.
struct TrendChoice
{
    QString metric; ///< Empty for all.
    QString filter; ///< A part of the name.
    std::optional<Quantity> quantity; ///< Unset for the gap to the bench.
};

/// A heat map with one monitored tensor a line.
struct TrendGrid
{
    HeatGrid heat;
    QStringList nodes; ///< By line: the tensor's whole name.
    std::vector<std::size_t> dumpPairs; ///< By column, where the columns are ranks.
};

QString describeQuantity(std::optional<Quantity> quantity);

/// One column for each step of the target.
TrendGrid gridBySteps(const ComparisonPtr &comparison, const TrendChoice &choice, const TaskContext &task);
/// One column for each rank, with the step that each tensor's row shows there.
TrendGrid gridByRanks(const ComparisonReportPtr &result, const TrendChoice &choice);

} // namespace driftscope
