// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/inspect/InspectedTensors.h"

namespace driftscope {

/// A tensor seen as rows and columns.
struct TensorSlice2D
{
    static constexpr int noAxis = -1;
    static constexpr std::int64_t allIndices = -1;

    int rowAxis = noAxis; ///< Without one there is a single row.
    int columnAxis = noAxis;
    std::vector<std::int64_t> indices; ///< For every axis: the slice, or allIndices. Those two axes ignore theirs.

    std::int64_t rowCount(const Shape &shape) const { return getLength(rowAxis, shape); }
    std::int64_t columnCount(const Shape &shape) const { return getLength(columnAxis, shape); }
    /// Takes index 0 of an axis that has allIndices.
    std::int64_t getPositionAt(std::int64_t row, std::int64_t column, const Shape &shape) const;
    bool operator==(const TensorSlice2D &) const = default;

private:
    static std::int64_t getLength(int axis, const Shape &shape)
    {
        return axis == noAxis ? 1 : shape.dimensions[static_cast<std::size_t>(axis)];
    }
};

/// The last two axes that are longer than 1, with all indices of the others.
TensorSlice2D getDefaultPlane(const Shape &shape);

/// A rectangle of a plane's elements.
struct ElementWindow
{
    std::int64_t firstRow = 0;
    std::int64_t firstColumn = 0;
    std::int64_t rowCount = 0;
    std::int64_t columnCount = 0;
    std::vector<ElementPair> elements; ///< Row by row.

    /// Null outside the window.
    const ElementPair *at(std::int64_t row, std::int64_t column) const;
};

/// Fills in the elements of as much of @p window as lies in the plane. Throws Error or CancelledError.
ElementWindow readWindow(const InspectedTensors &tensors, const TensorSlice2D &plane, ElementWindow window,
                         const TaskContext &task = {});

} // namespace driftscope
