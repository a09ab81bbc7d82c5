// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"
#include "base/Parallel.h"
#include "base/TaskContext.h"

#include <algorithm>
#include <atomic>

namespace driftscope {

/// Calls @p body, which should be cheap, for each of @p ids on all cores. Throws CancelledError. Neighbouring ids may
/// run concurrently, so @p body must not write to a Table of bool.
template<typename IdType, typename Body>
void parallelForIds(IdRange<IdType> ids, const TaskContext &task, const Body &body)
{
    constexpr std::size_t sliceSize = 2048;
    parallelForSlices(ids.count, sliceSize, [&](std::size_t first, std::size_t last) {
        task.throwIfCancelled();
        for (std::size_t offset = first; offset < last; ++offset)
            body(ids[offset]);
    });
}

/// The number of @p items for which @p predicate holds, counted on all cores.
template<typename Items, typename Predicate>
std::size_t parallelCountIf(const Items &items, const Predicate &predicate)
{
    constexpr std::size_t sliceSize = 8192;
    std::atomic<std::size_t> count = 0;
    parallelForSlices(items.size(), sliceSize, [&](std::size_t first, std::size_t last) {
        count += std::ranges::count_if(std::span(items).subspan(first, last - first), predicate);
    });
    return count;
}

/// For a search that usually fails, and so reads all @p items.
template<typename Items, typename Predicate>
bool parallelAnyOf(const Items &items, const Predicate &predicate)
{
    return parallelCountIf(items, predicate) > 0;
}

/// The @p ids for which @p predicate holds, in order, selected on all cores.
template<typename IdType, typename Predicate>
std::vector<IdType> parallelFilterIds(IdRange<IdType> ids, const Predicate &predicate)
{
    constexpr std::size_t sliceSize = 8192;
    std::vector<std::vector<IdType>> slices((ids.count + sliceSize - 1) / sliceSize);
    parallelForSlices(ids.count, sliceSize, [&](std::size_t first, std::size_t last) {
        std::vector<IdType> selected;
        for (std::size_t offset = first; offset < last; ++offset) {
            if (predicate(ids[offset]))
                selected.push_back(ids[offset]);
        }
        slices[first / sliceSize] = std::move(selected);
    });
    std::vector<IdType> selected;
    for (const std::vector<IdType> &slice : slices)
        selected.append_range(slice);
    return selected;
}

} // namespace driftscope
