// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/shards/Shard.h"

#include "app/pipeline/ComparisonScheduler.h"
#include "app/pipeline/Export.h"
#include "app/pipeline/SavedComparison.h"
#include "app/pipeline/shards/PartFiles.h"
#include "compare/distributed/DumpPairSummaries.h"
#include "storage/DriftFile.h"
#include "storage/DriftWriter.h"

#include <QStorageInfo>

#include <algorithm>
#include <atomic>
#include <filesystem>

namespace driftscope {
namespace {

bool isOnLocalDisk(const std::string &path)
{
    const QStorageInfo storage(toQString(path));
    return storage.device().startsWith("/dev/") || storage.fileSystemType() == "tmpfs";
}

/// A task first takes every Nth dump pair, which is all that a shared file system needs. If its host turns out to see
/// only some of the ranks, other hosts cannot do the rest, so the host's tasks then divide what nobody has claimed.
class Shard
{
public:
    Shard(const ComparisonPipeline &pipeline, const WorkerIndex &worker, const std::string &directory,
          const TaskContext &task)
        : m_pipeline(pipeline)
        , m_worker(worker)
        , m_directory(directory)
        , m_task(task)
        , m_record{worker.index, worker.count, computeSettingsDigest(pipeline), {}, {}}
    {
        const std::vector<std::string> names = getPartNames(pipeline.dumpPairs());
        for (std::size_t dumpPairIndex = 0; dumpPairIndex < names.size(); ++dumpPairIndex)
            m_record.plan.push_back({names[dumpPairIndex], pipeline.dumpPairs()[dumpPairIndex], false});
        m_ranks = getRanks(m_record);
    }

    ShardOutcome work()
    {
        take([&](std::size_t dumpPairIndex) { return std::cmp_equal(dumpPairIndex % m_worker.count, m_worker.index); });

        bool seesOnlyOwnRanks = m_hasMetUnseenRank || m_ranks.begin()->value_or(0) != 0
            || (m_worker.spansHosts && isOnLocalDisk(m_pipeline.options().target));
        seesOnlyOwnRanks = seesOnlyOwnRanks && m_pipeline.options().ranks.empty();
        std::set<std::string> claimed;
        for (const SavedReport &other : readPlans(m_directory, m_task)) {
            if (other.shard->count != m_record.count || other.shard->settingsDigest != m_record.settingsDigest)
                continue;
            seesOnlyOwnRanks = seesOnlyOwnRanks || getRanks(*other.shard) != m_ranks;
            for (const PlannedPart &part : other.shard->plan) {
                if (part.isClaimed)
                    claimed.insert(part.name);
            }
        }
        if (seesOnlyOwnRanks) {
            take([&](std::size_t dumpPairIndex) {
                return std::cmp_equal(dumpPairIndex % m_worker.countOnHost, m_worker.indexOnHost)
                    && !claimed.contains(m_record.plan[dumpPairIndex].name);
            });
        }
        return {m_writtenCount, m_keptCount};
    }

private:
    void take(const std::function<bool(std::size_t)> &isMine)
    {
        std::vector<std::size_t> unfinished;
        std::vector<DumpPair> dumpPairs;
        std::vector<std::string> digests;
        for (std::size_t dumpPairIndex = 0; dumpPairIndex < m_record.plan.size(); ++dumpPairIndex) {
            PlannedPart &part = m_record.plan[dumpPairIndex];
            if (part.isClaimed || !isMine(dumpPairIndex))
                continue;
            part.isClaimed = true;
            std::string digest = computeDumpsDigest(m_pipeline.getSources(dumpPairIndex),
                                                    {m_pipeline.options().target, m_pipeline.options().bench}, m_task);
            if (isFinished(m_directory / part.name, digest)) {
                ++m_keptCount;
                continue;
            }
            // If this task dies, the outdated part must not pass for its work.
            std::error_code error;
            std::filesystem::remove(m_directory / part.name, error);
            unfinished.push_back(dumpPairIndex);
            dumpPairs.push_back(part.dumpPair);
            digests.push_back(std::move(digest));
        }
        SavedReport plan = makeSavedReport(m_pipeline.plan(), {});
        plan.shard = m_record;
        DriftWriter(m_directory / getPlanName(m_record)).commit(plan);
        scheduleComparisons(dumpPairs, m_task, [&](std::size_t index, const TaskContext &task) {
            writePart(unfinished[index], digests[index], task);
        });
    }

    bool isFinished(const std::string &path, const std::string &dumpsDigest)
    {
        try {
            const DriftFile part(path, m_task);
            const std::optional<ShardRecord> &record = part.run().shard;
            if (!record || record->settingsDigest != m_record.settingsDigest || record->dumpsDigest != dumpsDigest
                || part.run().result.dumpPairs.size() != 1)
                return false;
            noticeUnseenRanks(*part.load(0, m_task)->alignment->target);
            return true;
        } catch (const Error &) {
            return false;
        }
    }

    void writePart(std::size_t dumpPairIndex, const std::string &dumpsDigest, const TaskContext &task)
    {
        const PlannedPart &planned = m_record.plan[dumpPairIndex];
        ComparisonPtr comparison;
        DumpPairSummary summary;
        try {
            comparison = m_pipeline.compare(dumpPairIndex, task);
            summary = summarizeComparison(planned.dumpPair, *comparison);
            noticeUnseenRanks(comparison->target());
        } catch (const Error &exception) {
            summary = summarizeError(planned.dumpPair, exception);
        }
        DriftWriter writer(m_directory / planned.name);
        if (comparison)
            writer.add(0, *comparison, task);
        SavedReport part = makeSavedReport(m_pipeline.plan(), m_pipeline.aggregateResults({std::move(summary)}));
        part.shard = {m_record.index,
                      m_record.count,
                      m_record.settingsDigest,
                      dumpsDigest,
                      {},
                      m_pipeline.getSources(dumpPairIndex)};
        writer.commit(part);
        ++m_writtenCount;
    }

    void noticeUnseenRanks(const Dump &dump)
    {
        const auto isUnseen = [&](std::int64_t rank) { return !m_ranks.contains(static_cast<int>(rank)); };
        for (const Value &value : dump.values) {
            if (value.kind == ValueKind::ProcessGroup
                && std::ranges::any_of(dump.shapes[value.shape].dimensions, isUnseen))
                m_hasMetUnseenRank = true;
        }
    }

    const ComparisonPipeline &m_pipeline;
    const WorkerIndex &m_worker;
    std::filesystem::path m_directory;
    const TaskContext &m_task;
    ShardRecord m_record;
    std::set<std::optional<int>> m_ranks;
    std::atomic<bool> m_hasMetUnseenRank = false;
    std::atomic<std::size_t> m_writtenCount = 0;
    std::size_t m_keptCount = 0;
};

} // namespace

ShardOutcome runShard(const ComparisonPipeline &pipeline, const WorkerIndex &worker, const std::string &directory,
                      const TaskContext &task)
{
    prepareOutputDirectory(pipeline, directory);
    return Shard(pipeline, worker, directory, task).work();
}

} // namespace driftscope
