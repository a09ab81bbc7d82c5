// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonScheduler.h"

#include "base/Parallel.h"
#include "base/Platform.h"

#include <algorithm>
#include <atomic>
#include <filesystem>

namespace driftscope {
namespace {

std::uintmax_t estimateRecordedBytes(const DumpPair &dumpPair)
{
    std::uintmax_t bytes = 0;
    for (const auto *side : {&dumpPair.target, &dumpPair.bench}) {
        for (const DumpSource &source : *side) {
            constexpr std::uintmax_t longMonitorBytes = 200 << 20; // Its files are too many to add up.
            std::error_code error;
            const std::uintmax_t size
                = source.isTimeSeries ? longMonitorBytes : std::filesystem::file_size(source.file, error);
            bytes += error ? 0 : size;
        }
    }
    return bytes;
}

/// A server has far more cores than it has room for large comparisons; spare cores help inside each comparison.
std::size_t computeMaxConcurrency(const std::vector<DumpPair> &dumpPairs)
{
    constexpr std::uintmax_t memoryPerRecordedByte = 3;
    std::uintmax_t largest = 1;
    for (const DumpPair &dumpPair : dumpPairs)
        largest = std::max(largest, estimateRecordedBytes(dumpPair));
    const std::uintmax_t budget = platform::getPhysicalMemoryBytes() / 4;
    return 1 + budget / (largest * memoryPerRecordedByte);
}

} // namespace

void scheduleComparisons(const std::vector<DumpPair> &dumpPairs, const TaskContext &task,
                         const std::function<void(std::size_t, const TaskContext &)> &body)
{
    if (dumpPairs.size() == 1) {
        body(0, task);
        return;
    }
    const TaskContext cancellationOnly{task.stop, {}};
    std::atomic<std::size_t> doneCount = 0;
    task.report(Stage::Measure, 0, dumpPairs.size());
    parallelForBounded(dumpPairs.size(), computeMaxConcurrency(dumpPairs), [&](std::size_t dumpPairIndex) {
        body(dumpPairIndex, cancellationOnly);
        task.report(Stage::Measure, ++doneCount, dumpPairs.size());
    });
}

} // namespace driftscope
