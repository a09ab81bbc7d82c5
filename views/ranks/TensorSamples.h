// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Comparison.h"

namespace driftscope {

/// Compares one of ComparisonReport::dump pairs, or loads its saved comparison. Called on other threads, so it must own
/// what it reads. Throws Error or CancelledError.
using DumpPairLoader = std::function<ComparisonPtr(std::size_t dumpPairIndex, const TaskContext &)>;

/// What finds a tensor again in another step or on another rank.
struct TensorAddress
{
    std::string node;
    std::string slot; ///< "output.0".
    bool isOnTarget = true;

    bool operator==(const TensorAddress &) const = default;
};

/// One tensor in one dump pair.
struct TensorSample
{
    std::size_t dumpPairIndex = 0;
    float error = unknownError;
    Status status = Status::NotCompared;
    std::array<std::optional<double>, allStatistics.size()> target;
    std::array<std::optional<double>, allStatistics.size()> bench;
};

/// The tensor in @p row, or else the first that @p pair produces, or else the first that it takes.
std::optional<TensorAddress> addressOfTensor(const Alignment &alignment, AlignedNodeId pair, AlignedValueId row);
std::optional<TensorSample> sampleTensor(const Comparison &comparison, std::size_t dumpPairIndex,
                                         const TensorAddress &address);

} // namespace driftscope
