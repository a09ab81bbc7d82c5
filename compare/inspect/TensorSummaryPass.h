// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/inspect/InspectedTensors.h"

namespace driftscope {

/// The first pass over all elements. Mask fill counts only in `maskedCount`.
struct TensorSummaryPass
{
    static constexpr std::size_t worstCount = 100;

    double lowest = std::numeric_limits<double>::infinity(); ///< Of the finite elements of both sides.
    double highest = -std::numeric_limits<double>::infinity();
    std::array<std::int64_t, 2> nanCounts = {}; ///< Target and bench.
    std::array<std::int64_t, 2> infiniteCounts = {};
    std::int64_t maskedCount = 0;
    std::int64_t differingCount = 0;
    std::vector<ElementPair> worst; ///< Worst first, then by position; only those whose badness is above 0.
};

/// The second pass: how the finite elements spread over equal bins from `lowest` to `highest`.
struct Distribution
{
    static constexpr std::size_t binCount = 96;

    double lowest = 0;
    double highest = 1;
    std::array<std::array<std::int64_t, binCount>, 2> counts = {}; ///< Target and bench.
    /// The worst element of every occupied square of target bin by bench bin, so a lone outlier is always here.
    std::vector<ElementPair> scatter;

    double computeCentre(std::size_t bin) const;
};

// Both stream in bounded memory, and throw Error or CancelledError.
TensorSummaryPass summarizeTensors(const InspectedTensors &tensors, const TaskContext &task = {});
Distribution computeDistribution(const InspectedTensors &tensors, const TensorSummaryPass &survey,
                                 const TaskContext &task = {});

} // namespace driftscope
