// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <functional>
#include <initializer_list>

namespace driftscope {

/// The cores that this process may use, or the number in DRIFTSCOPE_THREADS.
std::size_t getThreadCount();

/// Runs @p function on the calling thread, where its oneTBB algorithms use at most getThreadCount() threads.
void executeInThreadPool(const std::function<void()> &function);

/// Calls @p body with 0 to @p count - 1, started in that order, on this thread and on any cores that are idle.
/// Loops may nest without oversubscribing. The first exception ends the loop and is rethrown here.
void parallelFor(std::size_t count, const std::function<void(std::size_t)> &body);

/// parallelFor with at most @p maxConcurrency iterations in progress. Spare threads run the loops nested in them.
void parallelForBounded(std::size_t count, std::size_t maxConcurrency, const std::function<void(std::size_t)> &body);

/// parallelFor over [first, last) slices of @p count cheap items.
void parallelForSlices(std::size_t count, std::size_t sliceSize,
                       const std::function<void(std::size_t first, std::size_t last)> &body);

void parallelInvoke(std::initializer_list<std::function<void()>> jobs);

} // namespace driftscope
