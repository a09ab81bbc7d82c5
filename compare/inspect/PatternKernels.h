// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/inspect/PatternEvidence.h"
#include "compare/metrics/Elements.h"

#include <cstddef>
#include <cstdint>
#include <span>

// The loops of pattern recognition that touch every element, compiled for each instruction set. Each takes a block of
// at most kernelBlockSize elements.

namespace driftscope {

/// Adds the extremes and the outliers of a block to @p totals, and returns the number of its outliers. Unless that is
/// 0, the first @p count of @p flags are 1 for an outlier and 0 otherwise.
std::int64_t flagOutliers(Elements target, Elements bench, std::size_t count, ElementTolerance tolerance,
                          std::span<std::uint8_t, kernelBlockSize> flags, OutlierTotals &totals);

/// Adds a block to @p moments. The block's first row ends after @p firstRowLength elements, and continues @p rowFit.
/// @p rowFit is left with the sums of the row that the block does not complete.
void accumulateMoments(Elements target, Elements bench, std::size_t count, std::int64_t firstRowLength,
                       std::int64_t rowLength, FactorFit &rowFit, MomentEvidence &moments);

} // namespace driftscope
