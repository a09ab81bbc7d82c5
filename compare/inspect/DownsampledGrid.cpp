// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/DownsampledGrid.h"

#include "compare/inspect/Blocks.h"

namespace driftscope {
namespace {

void keepExtreme(double &extreme, double number)
{
    const bool isWithin = std::abs(number) <= std::abs(extreme);
    if (!isWithin && !std::isnan(extreme)) [[unlikely]]
        extreme = number;
}

std::int64_t selectSpan(std::int64_t length, std::int64_t maxCells)
{
    return (length - 1) / std::max<std::int64_t>(maxCells, 1) + 1;
}

/// Follows positions in order, and knows the cell of each.
class CellWalker
{
public:
    CellWalker(const Shape &shape, const TensorSlice2D &plane, const DownsampledGrid &map, std::int64_t position)
    {
        const std::vector<std::int64_t> start = getIndices(position, shape.dimensions);
        for (std::size_t axis = 0; axis < start.size(); ++axis) {
            const std::int64_t length = shape.dimensions[axis];
            if (length == 1)
                continue;
            if (std::cmp_equal(axis, plane.rowAxis))
                m_axes.push_back({start[axis], length, map.rows, map.columns.cellCount()});
            else if (std::cmp_equal(axis, plane.columnAxis))
                m_axes.push_back({start[axis], length, map.columns, 1});
            else if (plane.indices[axis] == TensorSlice2D::allIndices)
                m_axes.push_back({start[axis], length, {length, length}, 0});
            else
                m_axes.push_back({start[axis], length, {1, 1, plane.indices[axis]}, 0});
        }
        if (m_axes.empty())
            m_axes.emplace_back();
        startLine();
    }

    /// Calls @p add(cell, first, last) for the runs within the next @p count positions that lie in the slice.
    template<typename Add>
    void walk(std::int64_t count, const Add &add)
    {
        Axis &inner = m_axes.back();
        for (std::int64_t done = 0; done < count;) {
            const std::int64_t end = std::min(inner.length, inner.index + count - done);
            const std::int64_t shift = done - inner.index;
            const DownsampledGrid::Axis &shown = inner.shown;
            const std::int64_t shownEnd = std::min(end, shown.first + shown.length);
            for (std::int64_t index = std::max(inner.index, shown.first); m_isLineInSlice && index < shownEnd;) {
                const std::int64_t cell = (index - shown.first) / shown.span;
                const std::int64_t stop = std::min(shownEnd, shown.first + (cell + 1) * shown.span);
                add(m_lineCell + cell * inner.cellStride, index + shift, stop + shift);
                index = stop;
            }
            inner.index = end;
            done = end + shift;
            for (std::size_t axis = m_axes.size() - 1; axis > 0 && m_axes[axis].index == m_axes[axis].length; --axis) {
                m_axes[axis].index = 0;
                ++m_axes[axis - 1].index;
            }
            startLine();
        }
    }

private:
    struct Axis
    {
        std::int64_t index = 0;
        std::int64_t length = 1;
        DownsampledGrid::Axis shown = {1}; ///< The indices that the map includes.
        std::int64_t cellStride = 0;

        bool isInSlice() const { return index >= shown.first && index < shown.first + shown.length; }
    };

    void startLine()
    {
        m_lineCell = 0;
        m_isLineInSlice = true;
        for (const Axis &axis : std::span(m_axes).first(m_axes.size() - 1)) {
            m_lineCell += (axis.index - axis.shown.first) / axis.shown.span * axis.cellStride;
            m_isLineInSlice = m_isLineInSlice && axis.isInSlice();
        }
    }

    std::vector<Axis> m_axes;
    std::int64_t m_lineCell = 0;
    bool m_isLineInSlice = true;
};

void addToCell(const InspectedTensors &tensors, const ElementBlock &block, std::size_t index, MapCell &cell)
{
    const double target = block.target[index];
    const double bench = block.bench[index];
    if (!tensors.isMasked(target, bench)) {
        keepExtreme(cell.target, target);
        keepExtreme(cell.bench, bench);
    }
    if (const double absoluteError = tensors.computeAbsoluteError(target, bench);
        absoluteError > cell.worst.absoluteError) [[unlikely]]
        cell.worst = {block.first + static_cast<std::int64_t>(index), target, bench, absoluteError};
}

} // namespace

void MapCell::merge(const MapCell &other)
{
    keepExtreme(target, other.target);
    keepExtreme(bench, other.bench);
    if (other.worst.absoluteError > worst.absoluteError
        || (other.worst.absoluteError == worst.absoluteError && other.worst.position < worst.position))
        worst = other.worst;
}

DownsampledGrid DownsampledGrid::coarsened(std::int64_t maxRows, std::int64_t maxColumns) const
{
    const std::int64_t rowStep = selectSpan(rows.cellCount(), maxRows);
    const std::int64_t columnStep = selectSpan(columns.cellCount(), maxColumns);
    DownsampledGrid coarse{{rows.length, rows.span * rowStep, rows.first},
                           {columns.length, columns.span * columnStep, columns.first}};
    const std::int64_t width = coarse.columns.cellCount();
    coarse.cells.resize(static_cast<std::size_t>(coarse.rows.cellCount() * width));
    for (std::int64_t row = 0; row < rows.cellCount(); ++row) {
        for (std::int64_t column = 0; column < columns.cellCount(); ++column)
            coarse.cells[static_cast<std::size_t>(row / rowStep * width + column / columnStep)].merge(at(row, column));
    }
    return coarse;
}

DownsampledGrid downsampleTensors(const InspectedTensors &tensors, const TensorSlice2D &plane, const TaskContext &task)
{
    const Shape &shape = tensors.shape();
    return downsampleRegion(tensors, plane, {{0, plane.rowCount(shape)}, {0, plane.columnCount(shape)}}, task);
}

DownsampledGrid downsampleRegion(const InspectedTensors &tensors, const TensorSlice2D &plane, const PlaneRegion &region,
                                 const TaskContext &task)
{
    const Shape &shape = tensors.shape();
    const auto getAxis = [](IndexRange range) {
        return DownsampledGrid::Axis{range.length, selectSpan(range.length, DownsampledGrid::maxCellsPerAxis),
                                     range.first};
    };
    DownsampledGrid map{getAxis(region.rows), getAxis(region.columns)};
    map.cells.resize(static_cast<std::size_t>(map.rows.cellCount() * map.columns.cellCount()));

    const auto mapPart = [&](std::int64_t first, std::int64_t last) {
        std::vector<MapCell> cells(map.cells.size());
        CellWalker walker(shape, plane, map, first);
        forEachBlock(tensors.target(), tensors.bench(), first, last, task, [&](const ElementBlock &block) {
            walker.walk(std::ssize(block.target), [&](std::int64_t cell, std::int64_t from, std::int64_t to) {
                for (; from < to; ++from)
                    addToCell(tensors, block, static_cast<std::size_t>(from), cells[static_cast<std::size_t>(cell)]);
            });
        });
        return cells;
    };
    // A slice of the leading axes is a short stretch of the file.
    TensorSlice2D farthest = plane;
    for (std::size_t axis = 0; axis < plane.indices.size(); ++axis) {
        if (plane.indices[axis] == TensorSlice2D::allIndices)
            farthest.indices[axis] = shape.dimensions[axis] - 1;
    }
    const std::int64_t begin = plane.getPositionAt(map.rows.first, map.columns.first, shape);
    const std::int64_t end = farthest.getPositionAt(map.rows.first + map.rows.length - 1,
                                                    map.columns.first + map.columns.length - 1, shape)
        + 1;
    for (const std::vector<MapCell> &part : mapParts(begin, end, mapPart)) {
        for (std::size_t cell = 0; cell < part.size(); ++cell)
            map.cells[cell].merge(part[cell]);
    }
    return map;
}

} // namespace driftscope
