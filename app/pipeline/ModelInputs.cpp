// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ModelInputs.h"

#include "importers/DumpImporter.h"

#include <algorithm>
#include <cmath>

namespace driftscope {

ModelInputs::ModelInputs(const DumpSource &source, const TaskContext &task)
{
    try {
        collect(importFirstRecords(source, {task.stop, {}}));
    } catch (const Error &) {
        m_tensors.clear();
    }
}

void ModelInputs::collect(const Dump &dump)
{
    constexpr std::size_t inputLimit = 6;
    constexpr std::size_t seenLimit = 200;
    std::vector<Fingerprint> seen;
    for (const Value &value : dump.values) {
        const bool isPastForward = dump.getName(value.node).contains(".backward");
        if (isPastForward || m_tensors.size() == inputLimit || seen.size() == seenLimit)
            return;
        if (!value.isTensor() || !value.statistic(Statistic::Max))
            continue;
        const Fingerprint tensor{dump.shapes[value.shape].elementCount, value.statistics, value.dtype};
        if (std::ranges::any_of(seen, [&](const Fingerprint &earlier) { return earlier.resembles(tensor); }))
            continue;
        seen.push_back(tensor);
        // Weights reach API calls as inputs too, but they say nothing about the batch.
        const bool isWeight = !m_tensors.empty() && value.requiresGrad.value_or(false);
        if (value.role <= ValueRole::Keyword && !isWeight)
            m_tensors.push_back(tensor);
    }
}

bool ModelInputs::Fingerprint::resembles(const Fingerprint &other) const
{
    // The mean and the norm are sums, which each device takes in its own order and in the tensor's own type.
    const double roundoff = std::max(getTraits(dtype).unitRoundoff, getTraits(other.dtype).unitRoundoff);
    const auto isClose = [&](Statistic which, double tolerance, double floor) {
        const double mine = statistics[static_cast<std::size_t>(which)];
        const double bench = other.statistics[static_cast<std::size_t>(which)];
        return mine == bench || std::abs(mine - bench) <= tolerance * std::max(std::abs(mine), floor);
    };
    const double extremeTolerance = dtype == other.dtype ? 0 : 2 * roundoff;
    const double sumTolerance = 1e-5 + 4 * roundoff;
    const double largest = std::max(std::abs(statistics[0]), std::abs(statistics[1]));
    return elementCount == other.elementCount && isClose(Statistic::Max, extremeTolerance, 0)
        && isClose(Statistic::Min, extremeTolerance, 0) && isClose(Statistic::Mean, sumTolerance, largest)
        && isClose(Statistic::Norm, sumTolerance, 0);
}

std::size_t ModelInputs::countSharedWith(const ModelInputs &other) const
{
    return std::ranges::count_if(m_tensors, [&](const Fingerprint &mine) {
        return std::ranges::any_of(other.m_tensors, [&](const Fingerprint &bench) { return mine.resembles(bench); });
    });
}

} // namespace driftscope
