// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/DTensorGatherer.h"

#include "base/Parallel.h"
#include "compare/distributed/merge/DTensors.h"
#include "importers/DumpImporter.h"

#include <algorithm>
#include <filesystem>
#include <set>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

DumpPtr importShards(DumpSource source, int rank, const TaskContext &task)
{
    const std::filesystem::path own = source.file;
    const std::filesystem::path directory = own.parent_path().parent_path() / ("rank" + std::to_string(rank));
    source.file = directory / own.filename();
    source.tensorDirectory = directory / std::filesystem::path(source.tensorDirectory).filename();
    source.rank = rank;
    try {
        return std::make_shared<const Dump>(extractDTensorCalls(importDump(source, {task.stop, {}})));
    } catch (const Error &) {
        return nullptr; // gatherDTensors() reports the tensors that lack a shard.
    }
}

} // namespace

std::shared_ptr<DTensorGatherer::Step> DTensorGatherer::findStep(const std::string &directory)
{
    constexpr std::size_t maxStepCount = 6; // Two steps of the target, the bench and a baseline run.
    const std::scoped_lock lock(m_mutex);
    const auto found = std::ranges::find(m_steps, directory, &Step::directory);
    if (found != m_steps.end())
        return *found;
    m_steps.push_front(std::make_shared<Step>(directory));
    m_steps.resize(std::min(m_steps.size(), maxStepCount));
    return m_steps.front();
}

DumpPtr DTensorGatherer::gather(const DumpPtr &dump, const TaskContext &task)
{
    if (std::ranges::none_of(dump->values, [](const Value &value) { return static_cast<bool>(value.placement); }))
        return dump;
    const DumpSource &source = dump->sources.front();
    const std::shared_ptr<Step> step = findStep(std::filesystem::path(source.file).parent_path().parent_path());
    const std::set<int> rankSet = findShardRanks(*dump);
    const std::vector ranks(rankSet.begin(), rankSet.end());
    std::map<int, DumpPtr> shards;
    // No lock is held during an import, which may run other comparisons' tasks. Two threads may thus read one rank.
    parallelFor(ranks.size(), [&](std::size_t index) {
        std::unique_lock lock(m_mutex);
        if (!step->shardsByRank.contains(ranks[index])) {
            lock.unlock();
            DumpPtr imported = importShards(source, ranks[index], task);
            lock.lock();
            step->shardsByRank.emplace(ranks[index], std::move(imported));
        }
        if (const DumpPtr &found = step->shardsByRank[ranks[index]])
            shards.emplace(ranks[index], found);
    });
    return std::make_shared<const Dump>(gatherDTensors(*dump, shards));
}

} // namespace driftscope
