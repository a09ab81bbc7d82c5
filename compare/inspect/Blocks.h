// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Parallel.h"
#include "base/TaskContext.h"
#include "model/TensorSource.h"

#include <algorithm>

namespace driftscope {

/// The elements of two tensors from row-major position `first` on.
struct ElementBlock
{
    std::int64_t first = 0;
    std::span<const double> target;
    std::span<const double> bench;
};

/// Streams positions @p first up to @p last of two tensors through @p visit, in order and in bounded memory.
void forEachBlock(const TensorReader &target, const TensorReader &bench, std::int64_t first, std::int64_t last,
                  const TaskContext &task, const std::function<void(const ElementBlock &)> &visit);

/// Cuts positions @p first up to @p last into consecutive parts, and returns what @p work(first, last) makes of each
/// on the idle cores. The cuts do not depend on the machine.
template<typename Work>
auto mapParts(std::int64_t first, std::int64_t last, const Work &work)
{
    constexpr std::int64_t minElements = 1 << 20;
    constexpr std::int64_t maxParts = 8;
    const std::int64_t count = std::clamp<std::int64_t>((last - first) / minElements, 1, maxParts);
    const std::int64_t length = (last - first + count - 1) / count;
    std::vector<decltype(work(first, last))> parts(static_cast<std::size_t>(count));
    parallelFor(parts.size(), [&](std::size_t part) {
        const std::int64_t start = first + static_cast<std::int64_t>(part) * length;
        parts[part] = work(start, std::min(start + length, last));
    });
    return parts;
}

/// The index on each axis of a row-major position.
std::vector<std::int64_t> getIndices(std::int64_t position, std::span<const std::int64_t> dimensions);
/// The row-major position of an index on each axis.
std::int64_t getPosition(std::span<const std::int64_t> indices, std::span<const std::int64_t> dimensions);
/// getIndices() as Python prints it: "[1, 0, 7]".
std::string formatIndex(std::int64_t position, std::span<const std::int64_t> dimensions);

/// The length of the last axis that is longer than 1.
std::int64_t getRowLength(const Shape &shape);

} // namespace driftscope
