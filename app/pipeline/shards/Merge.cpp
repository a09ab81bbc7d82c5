// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/shards/Merge.h"

#include "app/pipeline/SavedComparison.h"
#include "app/pipeline/shards/PartFiles.h"
#include "storage/DriftFile.h"

#include <algorithm>
#include <filesystem>
#include <set>

namespace driftscope {
namespace {

/// Throws Error unless the part at @p path belongs to the job.
std::unique_ptr<DriftFile> openPart(const std::string &path, const std::string &settingsDigest, const TaskContext &task)
{
    std::error_code error;
    if (!std::filesystem::exists(path, error))
        throw Error(path,
                    TranslatableMessage::tr("This part is missing. Run the shards again: finished parts are reused."));
    auto part = std::make_unique<DriftFile>(path, task);
    const SavedReport &saved = part->run();
    if (!saved.shard || saved.shard->settingsDigest != settingsDigest || saved.result.dumpPairs.size() != 1)
        throw Error(path,
                    TranslatableMessage::tr("This part was written with different options. Run the shards again."));
    return part;
}

/// Dumps that were deleted since, or that are on another host, cannot be checked.
bool hasChangedDumps(const SavedReport &saved, const TaskContext &task)
{
    if (!saved.shard)
        return false;
    const ShardRecord &part = *saved.shard;
    const auto exists = [](const DumpSource &source) {
        std::error_code error;
        return std::filesystem::exists(source.file, error);
    };
    return !part.sources.empty() && std::ranges::all_of(part.sources, exists)
        && computeDumpsDigest(part.sources, {saved.target, saved.bench}, task) != part.dumpsDigest;
}

void nameSilentShards(const std::vector<SavedReport> &plans, const std::string &directory, SavedReport &merged)
{
    const int count = plans.front().shard->count;
    std::set<int> heard;
    for (const SavedReport &plan : plans)
        heard.insert(plan.shard->index);
    constexpr std::size_t maxNamed = 1000;
    for (int index = 0; index < count && merged.planning.size() < maxNamed; ++index) {
        if (!heard.contains(index)) {
            merged.planning.push_back(
                {Severity::Error, directory,
                 TranslatableMessage::tr(
                     "Shard %1/%2 is missing: it wrote no plan to this directory, or had different options.")
                     .arg(index)
                     .arg(count)});
        }
    }
    merged.hasMissingParts = std::cmp_less(heard.size(), count);
}

/// In the order of a single process.
std::vector<PlannedPart> joinPlans(const std::vector<SavedReport> &plans, Diagnostics &diagnostics)
{
    std::vector<PlannedPart> parts;
    std::set<std::string> seenParts;
    std::set<std::string> seenDiagnostics;
    bool isFromSeveralViews = false;
    for (const SavedReport &plan : plans) {
        for (const PlannedPart &part : plan.shard->plan) {
            if (seenParts.insert(part.name).second) {
                parts.push_back(part);
                isFromSeveralViews = isFromSeveralViews || &plan != &plans.front();
            }
        }
        for (const Diagnostic &diagnostic : plan.planning) {
            if (seenDiagnostics.insert(diagnostic.file + diagnostic.message.toUtf8()).second)
                diagnostics.push_back(diagnostic);
        }
    }
    if (isFromSeveralViews) {
        std::ranges::stable_sort(
            parts, {}, [](const PlannedPart &part) { return std::pair(part.dumpPair.step(), part.dumpPair.rank()); });
    }
    // What one host left out for want of a partner, another may have compared.
    std::set<std::string> pairedFiles;
    for (const PlannedPart &part : parts) {
        for (const DumpSource &source : part.dumpPair.bench)
            pairedFiles.insert(source.file);
    }
    std::erase_if(diagnostics, [&](const Diagnostic &entry) {
        return isFromSeveralViews && entry.severity != Severity::Info && pairedFiles.contains(entry.file);
    });
    return parts;
}

} // namespace

ComparisonPipeline mergeParts(const std::string &directory, const TaskContext &task)
{
    std::vector<SavedReport> plans = readPlans(directory, task);
    std::erase_if(plans, [](const SavedReport &plan) { return plan.shard->plan.empty(); });
    if (plans.empty())
        throw Error(
            directory,
            TranslatableMessage::tr("No shard output in this directory. Specify the -o directory of compare --shard."));
    SavedReport merged = plans.front();
    const ShardRecord job = *std::exchange(merged.shard, std::nullopt);
    std::erase_if(plans, [&](const SavedReport &plan) {
        return plan.shard->count != job.count || plan.shard->settingsDigest != job.settingsDigest;
    });
    merged.planning.clear();
    merged.result = {};
    nameSilentShards(plans, directory, merged);

    std::vector<std::string> paths;
    std::set<std::string> outdatedPaths;
    for (const PlannedPart &part : joinPlans(plans, merged.planning)) {
        paths.push_back(std::filesystem::path(directory) / part.name);
        merged.result.dumpPairs.emplace_back().dumpPair = part.dumpPair;
        try {
            if (hasChangedDumps(openPart(paths.back(), job.settingsDigest, task)->run(), task)) {
                outdatedPaths.insert(paths.back());
                merged.hasMissingParts = true;
            }
        } catch (const Error &) {
            merged.hasMissingParts = true; // Loading it fails alike, and names it.
        }
    }
    return ComparisonPipeline::fromPlan(restorePlan(
        merged,
        [paths, outdatedPaths, digest = job.settingsDigest](std::size_t dumpPairIndex, const TaskContext &loading) {
            if (outdatedPaths.contains(paths[dumpPairIndex]))
                throw Error(paths[dumpPairIndex],
                            TranslatableMessage::tr("A dump has changed since this part was written. Run the shards "
                                                    "again: finished parts are reused."));
            return openPart(paths[dumpPairIndex], digest, loading)->load(0, loading);
        }));
}

} // namespace driftscope
