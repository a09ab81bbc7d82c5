// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/OrderedParallelFor.h"

#include "base/Parallel.h"

#include <tbb/parallel_pipeline.h>

#include <algorithm>
#include <atomic>
#include <future>

namespace driftscope {

std::size_t getReorderBufferSize()
{
    return std::min<std::size_t>(2 * getThreadCount(), 64);
}

void runInOrder(std::size_t count, const std::function<void(std::size_t)> &produce,
                const std::function<void(std::size_t)> &consume)
{
    if (count == 1) {
        produce(0);
        consume(0);
        return;
    }
#ifdef __SANITIZE_THREAD__
    // ThreadSanitizer cannot see the synchronization inside the oneTBB library. Destroying a promise ends the wait too.
    std::vector<std::promise<void>> turns(count);
    std::vector<std::future<void>> predecessors;
    for (std::promise<void> &turn : turns)
        predecessors.push_back(turn.get_future());
    std::atomic<bool> hasFailed = false;
    parallelForBounded(count, getReorderBufferSize(), [&](std::size_t index) {
        const std::promise<void> turn = std::move(turns[index]);
        try {
            produce(index);
            if (index > 0)
                predecessors[index - 1].wait();
            if (!hasFailed)
                consume(index);
        } catch (...) {
            hasFailed = true;
            throw;
        }
    });
#else
    std::size_t nextIndex = 0;
    const auto takeIndex = [&](tbb::flow_control &control) {
        if (nextIndex == count)
            control.stop();
        return nextIndex++;
    };
    const auto produceResult = [&](std::size_t index) {
        produce(index);
        return index;
    };
    executeInThreadPool([&] {
        using enum tbb::filter_mode;
        tbb::task_group_context context(tbb::task_group_context::isolated);
        tbb::parallel_pipeline(getReorderBufferSize(),
                               tbb::make_filter<void, std::size_t>(serial_in_order, takeIndex)
                                   & tbb::make_filter<std::size_t, std::size_t>(parallel, produceResult)
                                   & tbb::make_filter<std::size_t, void>(serial_in_order, consume),
                               context);
    });
#endif
}

} // namespace driftscope
