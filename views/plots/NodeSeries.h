// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "exporters/columns/Columns.h"

namespace driftscope {

/// What the error plot shows of each node.
struct PlotQuantity
{
    enum class Kind : std::uint8_t { Error, Norm, Metric };

    Kind kind = Kind::Error;
    Column column; ///< For Metric. One where larger is better is plotted as its distance from 1.
};

struct SeriesPoint
{
    AlignedNodeId pair;
    AlignedValueId row; ///< The output that gave the value, if one alone did.
    float value = 0;
    float reference = unknownError; ///< The allowance beside an error; the bench's norm beside the target's.
    float level = 0; ///< The height of `value`: its logarithm, or one of the two lanes.
    float referenceLevel = unknownError;
    Status status = Status::NotCompared;
    bool isBackward = false;
};

/// One point for each node that has the quantity, in execution order. A point's index is its x.
struct NodeSeries
{
    PlotQuantity::Kind kind = PlotQuantity::Kind::Error;
    std::vector<SeriesPoint> points;
    std::vector<std::pair<std::size_t, std::size_t>> findings; ///< The index of a finding, and of its point.
    int lowestDecade = 0;
    int highestDecade = 1;
    bool hasZero = false;
    bool hasNonFinite = false;
    bool hasReference = false;
    bool hasBackward = false;

    /// A log scale has no place for 0, NaN and Inf, so they get lanes below and above it.
    double laneHeight() const { return 0.22 * (highestDecade - lowestDecade); }
    double zeroLevel() const { return lowestDecade - laneHeight(); }
    double nonFiniteLevel() const { return highestDecade + laneHeight(); }
    /// The point of @p pair, or else the one that ran next. There must be points.
    std::size_t indexNear(AlignedNodeId pair) const;
};

NodeSeries buildNodeSeries(const Comparison &comparison, const PlotQuantity &quantity, const TaskContext &task = {});

} // namespace driftscope
