// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/MeasureTensors.h"

#include "base/Parallel.h"
#include "compare/metrics/MaskFill.h"
#include "compare/metrics/VectorKernel.h"

#include <algorithm>

namespace driftscope {
namespace {

/// Fixed, so that sums are taken in the same order on any number of threads.
constexpr std::int64_t chunkElements = 1 << 22;
/// Both sides' buffers stay in the second-level cache between the read and the kernel.
constexpr std::size_t readBufferBytes = 128 << 10;

struct alignas(64) ReadBuffers
{
    std::array<std::byte, readBufferBytes> target;
    std::array<std::byte, readBufferBytes> bench;
};

TensorMetrics measureChunk(const TensorReader &target, const TensorReader &bench, std::int64_t first, std::int64_t last,
                           FillLimits fill, const TaskContext &task)
{
    TensorMetrics metrics;
    forEachBuffer(target, bench, first, last, task,
                  [&](std::int64_t, Elements targetElements, Elements benchElements, std::size_t count) {
                      accumulate(targetElements, benchElements, count, fill, metrics);
                  });
    return metrics;
}

} // namespace

void forEachBuffer(const TensorReader &target, const TensorReader &bench, std::int64_t first, std::int64_t last,
                   const TaskContext &task, const BufferVisitor &visit)
{
    thread_local const auto buffers = std::make_unique_for_overwrite<ReadBuffers>();
    const auto capacity = static_cast<std::int64_t>(
        readBufferBytes / std::max(getTraits(target.dtype()).bytes, getTraits(bench.dtype()).bytes));
    for (; first < last; first += capacity) {
        task.throwIfCancelled();
        const std::int64_t count = std::min(capacity, last - first);
        target.read(first, count, buffers->target.data());
        bench.read(first, count, buffers->bench.data());
        visit(first, {target.dtype(), buffers->target.data()}, {bench.dtype(), buffers->bench.data()},
              static_cast<std::size_t>(count));
    }
}

double getFillLimit(const Value &value)
{
    const double minimum = value.getStatistic(Statistic::Min);
    const double maximum = value.statistic(Statistic::Max).value_or(minimum);
    return isDominantMaskFill(minimum, maximum) ? minimum / 2 : std::numeric_limits<double>::quiet_NaN();
}

bool haveSameExtents(const Shape &first, const Shape &second)
{
    const auto squeezed = [](std::vector<std::int64_t> dimensions) {
        std::erase(dimensions, 1);
        return dimensions;
    };
    return first.dimensions == second.dimensions || squeezed(first.dimensions) == squeezed(second.dimensions);
}

TensorMetrics measureElements(const TensorReader &target, const TensorReader &bench, std::int64_t first,
                              std::int64_t last, FillLimits fill, const TaskContext &task)
{
    TensorMetrics total;
    if (last - first <= chunkElements) {
        total = measureChunk(target, bench, first, last, fill, task);
    } else {
        std::vector<TensorMetrics> chunks(static_cast<std::size_t>((last - first - 1) / chunkElements + 1));
        parallelFor(chunks.size(), [&](std::size_t chunk) {
            const std::int64_t start = first + static_cast<std::int64_t>(chunk) * chunkElements;
            chunks[chunk] = measureChunk(target, bench, start, std::min(start + chunkElements, last), fill, task);
        });
        for (const TensorMetrics &chunk : chunks)
            merge(chunk, total);
    }
    total.state = MeasureState::Measured;
    return total;
}

} // namespace driftscope
