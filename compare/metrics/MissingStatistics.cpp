// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/MissingStatistics.h"

#include "base/Parallel.h"
#include "compare/metrics/ValueReader.h"
#include "model/InputKind.h"

#include <algorithm>
#include <cmath>
#include <mutex>

namespace driftscope {
namespace {

struct StatisticSums
{
    double max = -HUGE_VAL;
    double min = HUGE_VAL;
    double sum = 0;
    double squares = 0;

    void merge(const StatisticSums &other)
    {
        *this = {std::max(max, other.max), std::min(min, other.min), sum + other.sum, squares + other.squares};
    }
};

StatisticSums sumStatistics(const TensorReader &reader, std::int64_t first, std::int64_t last, const TaskContext &task)
{
    constexpr std::int64_t blockLength = 8192;
    StatisticSums sums;
    std::vector<double> block;
    for (; first < last; first += blockLength) {
        task.throwIfCancelled();
        block.resize(static_cast<std::size_t>(std::min(blockLength, last - first)));
        readAsDoubles(reader, first, block);
        for (const double element : block)
            sums.merge({element, element, element, element * element});
    }
    return sums;
}

void computeStatistics(Value &value, const TensorReader &reader, const TaskContext &task)
{
    constexpr std::int64_t chunkLength = 1 << 22;
    const std::int64_t count = reader.shape().elementCount;
    std::vector<StatisticSums> chunks(static_cast<std::size_t>((count + chunkLength - 1) / chunkLength));
    parallelFor(chunks.size(), [&](std::size_t index) {
        const std::int64_t first = static_cast<std::int64_t>(index) * chunkLength;
        chunks[index] = sumStatistics(reader, first, std::min(first + chunkLength, count), task);
    });
    StatisticSums total;
    for (const StatisticSums &chunk : chunks)
        total.merge(chunk);
    const auto [max, min, sum, squares] = total;
    if (count == 0)
        return;
    const bool hasNan = std::isnan(squares);
    value.setStatistic(Statistic::Max, hasNan ? squares : max);
    value.setStatistic(Statistic::Min, hasNan ? squares : min);
    value.setStatistic(Statistic::Mean, sum / static_cast<double>(count));
    value.setStatistic(Statistic::Norm, std::sqrt(squares));
}

} // namespace

void addMissingStatistics(Dump &dump, const TensorSource &tensors, const TaskContext &task)
{
    if (dump.level == "L2" || dump.omitsScalars || getInputKind(dump) == InputKind::ForeignCalls)
        computeMissingStatistics(dump, tensors, task);
}

void computeMissingStatistics(Dump &dump, const TensorSource &tensors, const TaskContext &task)
{
    std::mutex diagnosticsMutex;
    parallelFor(dump.values.size(), [&](std::size_t index) {
        const ValueId value(index);
        task.report(Stage::Import, index, dump.values.size());
        try {
            if (hasElements(dump, value) && !dump.values[value].statistic(Statistic::Max))
                computeStatistics(dump.values[value], *openValue(dump, value, tensors), task);
        } catch (const Error &error) {
            if (getInputKind(dump) == InputKind::Calls)
                return; // The importer has reported the file.
            const std::scoped_lock lock(diagnosticsMutex);
            if (!std::ranges::contains(dump.diagnostics, error.diagnostic()))
                dump.diagnostics.push_back(error.diagnostic());
        }
    });
}

} // namespace driftscope
