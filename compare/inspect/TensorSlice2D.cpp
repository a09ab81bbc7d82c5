// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/TensorSlice2D.h"

#include "compare/inspect/Blocks.h"

#include <algorithm>
#include <utility>

namespace driftscope {

std::int64_t TensorSlice2D::getPositionAt(std::int64_t row, std::int64_t column, const Shape &shape) const
{
    std::vector<std::int64_t> position = indices;
    std::ranges::replace(position, allIndices, 0);
    if (rowAxis != noAxis)
        position[static_cast<std::size_t>(rowAxis)] = row;
    if (columnAxis != noAxis)
        position[static_cast<std::size_t>(columnAxis)] = column;
    return getPosition(position, shape.dimensions);
}

TensorSlice2D getDefaultPlane(const Shape &shape)
{
    TensorSlice2D plane{.indices = std::vector(shape.dimensions.size(), TensorSlice2D::allIndices)};
    for (std::size_t axis = 0; axis < shape.dimensions.size(); ++axis) {
        if (shape.dimensions[axis] > 1)
            plane.rowAxis = std::exchange(plane.columnAxis, static_cast<int>(axis));
    }
    return plane;
}

const ElementPair *ElementWindow::at(std::int64_t row, std::int64_t column) const
{
    row -= firstRow;
    column -= firstColumn;
    const bool isInside = row >= 0 && row < rowCount && column >= 0 && column < columnCount;
    return isInside ? &elements[static_cast<std::size_t>(row * columnCount + column)] : nullptr;
}

ElementWindow readWindow(const InspectedTensors &tensors, const TensorSlice2D &plane, ElementWindow window,
                         const TaskContext &task)
{
    const Shape &shape = tensors.shape();
    const auto clip = [](std::int64_t &first, std::int64_t &count, std::int64_t length) {
        const std::int64_t last = std::clamp<std::int64_t>(first + count, 0, length);
        first = std::clamp<std::int64_t>(first, 0, last);
        count = last - first;
    };
    clip(window.firstRow, window.rowCount, plane.rowCount(shape));
    clip(window.firstColumn, window.columnCount, plane.columnCount(shape));
    window.elements.resize(static_cast<std::size_t>(window.rowCount * window.columnCount));

    // In the order of positions, because going back can cost a strided or computed tensor a whole tile.
    const bool isTransposed = plane.rowAxis > plane.columnAxis;
    const std::int64_t origin = plane.getPositionAt(window.firstRow, window.firstColumn, shape);
    const std::int64_t rowStride = plane.getPositionAt(window.firstRow + 1, window.firstColumn, shape) - origin;
    const std::int64_t columnStride = plane.getPositionAt(window.firstRow, window.firstColumn + 1, shape) - origin;
    const std::int64_t lineLength = isTransposed ? window.rowCount : window.columnCount;
    const std::int64_t runLength = (isTransposed ? rowStride : columnStride) == 1 ? lineLength : 1;
    for (std::int64_t done = 0; done < std::ssize(window.elements); done += runLength) {
        const std::int64_t row = isTransposed ? done % lineLength : done / lineLength;
        const std::int64_t column = isTransposed ? done / lineLength : done % lineLength;
        const std::int64_t first = origin + row * rowStride + column * columnStride;
        std::int64_t slot = row * window.columnCount + column;
        forEachBlock(tensors.target(), tensors.bench(), first, first + runLength, task, [&](const ElementBlock &block) {
            for (std::size_t index = 0; index < block.target.size(); ++index) {
                window.elements[static_cast<std::size_t>(slot)]
                    = {block.first + static_cast<std::int64_t>(index), block.target[index], block.bench[index],
                       tensors.computeAbsoluteError(block.target[index], block.bench[index])};
                slot += isTransposed ? window.columnCount : 1;
            }
        });
    }
    return window;
}

} // namespace driftscope
