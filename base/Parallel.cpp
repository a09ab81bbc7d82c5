// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/Parallel.h"

#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <future>
#include <vector>

namespace driftscope {
namespace {

std::size_t readThreadCount()
{
    const char *variable = std::getenv("DRIFTSCOPE_THREADS");
    const long requestedCount = variable ? std::strtol(variable, nullptr, 10) : 0;
    return static_cast<std::size_t>(requestedCount > 0 ? requestedCount : tbb::info::default_concurrency());
}

/// Runs @p work up to @p count times at once, and rethrows its first exception.
void runWorkers(std::size_t count, const std::function<void()> &work)
{
#ifdef __SANITIZE_THREAD__
    // ThreadSanitizer cannot see the synchronization inside the oneTBB library.
    std::vector<std::future<void>> workers;
    for (std::size_t index = 1; index < count; ++index)
        workers.push_back(std::async(std::launch::async, work));
    work();
    for (std::future<void> &worker : workers)
        worker.get();
#else
    executeInThreadPool([&] {
        // A nested loop of a shared context would return early, and silently, when a sibling iteration throws.
        tbb::task_group_context context(tbb::task_group_context::isolated);
        tbb::parallel_for(std::size_t(0), count, [&](std::size_t) { work(); }, tbb::simple_partitioner(), context);
    });
#endif
}

} // namespace

std::size_t getThreadCount()
{
    static const std::size_t threadCount = readThreadCount();
    return threadCount;
}

void executeInThreadPool(const std::function<void()> &function)
{
    static const tbb::global_control threadLimit(tbb::global_control::max_allowed_parallelism, getThreadCount());
    // One arena for each calling thread, so that a short job of the window never waits for a slot behind a long one.
    thread_local tbb::task_arena arena(static_cast<int>(getThreadCount()));
    // Isolation keeps a thread that waits for a nested loop from starting an unrelated iteration of an outer one,
    // which could need a lock or a thread-local buffer that the thread already holds. The outermost loop needs none,
    // so its thread can help with the loops nested in the iterations that it waits for.
    if (tbb::this_task_arena::current_thread_index() == tbb::task_arena::not_initialized)
        arena.execute(function);
    else
        tbb::this_task_arena::isolate(function);
}

void parallelFor(std::size_t count, const std::function<void(std::size_t)> &body)
{
    parallelForBounded(count, getThreadCount(), body);
}

void parallelForBounded(std::size_t count, std::size_t maxConcurrency, const std::function<void(std::size_t)> &body)
{
    if (count <= 1) {
        if (count == 1)
            body(0);
        return;
    }
    std::atomic<std::size_t> nextIndex = 0;
    runWorkers(std::min({count, maxConcurrency, getThreadCount()}), [&] {
        try {
            for (std::size_t index = nextIndex++; index < count; index = nextIndex++)
                body(index);
        } catch (...) {
            nextIndex = count;
            throw;
        }
    });
}

void parallelForSlices(std::size_t count, std::size_t sliceSize,
                       const std::function<void(std::size_t, std::size_t)> &body)
{
    parallelFor((count + sliceSize - 1) / sliceSize,
                [&](std::size_t slice) { body(slice * sliceSize, std::min(count, (slice + 1) * sliceSize)); });
}

void parallelInvoke(std::initializer_list<std::function<void()>> jobs)
{
    parallelFor(jobs.size(), [&](std::size_t index) { std::data(jobs)[index](); });
}

} // namespace driftscope
