// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"

#include <functional>
#include <vector>

namespace driftscope {

/// How many results of orderedParallelFor() exist at a time.
std::size_t getReorderBufferSize();

/// The untyped part of orderedParallelFor(). An index is produced only after the one that had its slot was consumed.
void runInOrder(std::size_t count, const std::function<void(std::size_t)> &produce,
                const std::function<void(std::size_t)> &consume);

/// Lets all cores @p produce results 0 to @p count - 1, and hands them to @p consume in order, one at a time. A few
/// objects per core are used again and again, as @p consume leaves them. The first exception ends the work and is
/// rethrown.
template<typename Result>
void orderedParallelFor(std::size_t count, const std::function<void(std::size_t, Result &)> &produce,
                        const std::function<void(Result &)> &consume)
{
    struct alignas(64) Slot
    {
        Result result;
    };
    std::vector<Slot> ring(std::min(count, getReorderBufferSize()));
    runInOrder(
        count, [&](std::size_t index) { produce(index, ring[index % ring.size()].result); },
        [&](std::size_t index) { consume(ring[index % ring.size()].result); });
}

/// orderedParallelFor() with one result for each slice of @p ids.
template<typename Result, typename IdType, typename Produce>
void orderedParallelForIds(IdRange<IdType> ids, const Produce &produce, const std::function<void(Result &)> &consume)
{
    constexpr std::uint32_t sliceSize = 1024;
    const auto produceSlice = [&](std::size_t index, Result &result) {
        const auto offset = static_cast<std::uint32_t>(index * sliceSize);
        produce(IdRange<IdType>{ids.first + offset, std::min(sliceSize, ids.count - offset)}, result);
    };
    orderedParallelFor<Result>((ids.count + sliceSize - 1) / sliceSize, produceSlice, consume);
}

} // namespace driftscope
