// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"

#include <array>
#include <optional>
#include <string_view>

namespace driftscope {

/// The headers of the metrics in an offline-inference result.
inline constexpr std::array<std::string_view, 9> reportedMetricNames = {
    "CosineSimilarity",  "RelativeEuclideanDistance", "MaxAbsoluteError",
    "MeanAbsoluteError", "RootMeanSquareError",       "MaxRelativeError",
    "MeanRelativeError", "AccumulatedRelativeError",  "KullbackLeiblerDivergence",
};

/// One row of a comparison that another tool made.
struct ReportedResult
{
    std::array<std::optional<double>, reportedMetricNames.size()> metrics;
    StringId index; ///< The operator's number in the file.
    StringId benchName;
    StringId benchTypeName;
    StringId deviation; ///< "(mean;deviation)" of each side, as written.
    StringId failure; ///< Why the tool could not compare.
    std::optional<bool> overflows;

    std::optional<double> cosine() const { return metrics[0]; }
    std::optional<double> relativeDistance() const { return metrics[1]; }
};

/// The rows of an offline-inference result, indexed by the target's values. Their strings are in the target's pool.
struct ReportedResultTable
{
    Table<ValueId, ReportedResult> rows;
};

} // namespace driftscope
