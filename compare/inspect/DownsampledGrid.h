// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/inspect/TensorSlice2D.h"

namespace driftscope {

/// The extremes of many elements. Nothing is averaged, so one bad element marks its cell.
struct MapCell
{
    double target = 0; ///< The largest in magnitude, where NaN and Inf beat all. Mask fill is left out.
    double bench = 0;
    ElementPair worst; ///< The first, among equals.

    void merge(const MapCell &other);
};

/// Consecutive indices of one axis.
struct IndexRange
{
    std::int64_t first = 0;
    std::int64_t length = 0;

    bool operator==(const IndexRange &) const = default;
};

/// A rectangle within a plane.
struct PlaneRegion
{
    IndexRange rows;
    IndexRange columns;

    bool operator==(const PlaneRegion &) const = default;
};

/// A plane in few enough cells to draw.
struct DownsampledGrid
{
    static constexpr std::int64_t maxCellsPerAxis = 256;

    struct Axis
    {
        std::int64_t length = 0; ///< In indices.
        std::int64_t span = 1; ///< The indices in one cell; the last may have fewer.
        std::int64_t first = 0; ///< The index at which the first cell starts.

        std::int64_t cellCount() const { return (length + span - 1) / span; }
    };

    Axis rows;
    Axis columns;
    std::vector<MapCell> cells; ///< Row by row.

    const MapCell &at(std::int64_t row, std::int64_t column) const
    {
        return cells[static_cast<std::size_t>(row * columns.cellCount() + column)];
    }

    /// With neighbours merged until it has at most so many cells.
    DownsampledGrid coarsened(std::int64_t maxRows, std::int64_t maxColumns) const;
};

/// Streams the slice of a tensor that has elements, in bounded memory. Throws Error or CancelledError.
DownsampledGrid downsampleTensors(const InspectedTensors &tensors, const TensorSlice2D &plane,
                                  const TaskContext &task = {});
/// The same for @p region, which must lie within @p plane and not be empty.
DownsampledGrid downsampleRegion(const InspectedTensors &tensors, const TensorSlice2D &plane, const PlaneRegion &region,
                                 const TaskContext &task = {});

} // namespace driftscope
