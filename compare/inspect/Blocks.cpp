// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/Blocks.h"

#include "compare/metrics/ValueReader.h"

#include <algorithm>

namespace driftscope {

void forEachBlock(const TensorReader &target, const TensorReader &bench, std::int64_t first, std::int64_t last,
                  const TaskContext &task, const std::function<void(const ElementBlock &)> &visit)
{
    constexpr std::int64_t blockElements = 1 << 14;
    std::vector<double> targetNumbers;
    std::vector<double> benchNumbers;
    for (; first < last; first += blockElements) {
        task.throwIfCancelled();
        targetNumbers.resize(static_cast<std::size_t>(std::min(blockElements, last - first)));
        readAsDoubles(target, first, targetNumbers);
        if (&bench != &target) {
            benchNumbers.resize(targetNumbers.size());
            readAsDoubles(bench, first, benchNumbers);
        }
        visit({first, targetNumbers, &bench != &target ? benchNumbers : targetNumbers});
    }
}

std::vector<std::int64_t> getIndices(std::int64_t position, std::span<const std::int64_t> dimensions)
{
    std::vector<std::int64_t> indices(dimensions.size());
    for (std::size_t axis = dimensions.size(); axis-- > 0;) {
        indices[axis] = position % dimensions[axis];
        position /= dimensions[axis];
    }
    return indices;
}

std::int64_t getPosition(std::span<const std::int64_t> indices, std::span<const std::int64_t> dimensions)
{
    std::int64_t position = 0;
    for (std::size_t axis = 0; axis < dimensions.size(); ++axis)
        position = position * dimensions[axis] + indices[axis];
    return position;
}

std::string formatIndex(std::int64_t position, std::span<const std::int64_t> dimensions)
{
    return makeShape(getIndices(position, dimensions)).text;
}

std::int64_t getRowLength(const Shape &shape)
{
    const auto found = std::find_if(shape.dimensions.rbegin(), shape.dimensions.rend(),
                                    [](std::int64_t length) { return length > 1; });
    return found == shape.dimensions.rend() ? 1 : *found;
}

} // namespace driftscope
