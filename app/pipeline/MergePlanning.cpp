// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/MergePlanning.h"

#include "base/Parallel.h"
#include "importers/DumpImporter.h"
#include "importers/ImporterRegistry.h"

#include <array>
#include <filesystem>

namespace driftscope {
namespace {

std::string directoryAboveRanks(const std::vector<DumpSource> &step)
{
    return std::filesystem::path(step.front().file).parent_path().parent_path();
}

std::vector<int> getRankNumbers(const std::vector<DumpSource> &step)
{
    std::vector<int> ranks;
    ranks.reserve(step.size());
    for (const DumpSource &source : step)
        ranks.push_back(source.rank.value_or(0));
    return ranks;
}

/// Adds the profiles of the ranks from those that @p profiles has up to @p count.
void readProfiles(const std::vector<DumpSource> &step, std::size_t count, std::vector<RankProfile> &profiles,
                  const TaskContext &task)
{
    const std::size_t first = profiles.size();
    profiles.resize(count);
    parallelFor(count - first, [&](std::size_t index) {
        profiles[first + index] = computeProfile(importDump(step[first + index], {task.stop, {}}));
    });
}

/// The dumps of one model, or of one shard of each of its stages.
std::vector<DumpSource> sourcesIn(const std::vector<DumpSource> &step, const RankGrid &grid, std::size_t model,
                                  std::optional<std::size_t> shard)
{
    std::vector<DumpSource> sources;
    for (std::size_t index = 0; !step.empty() && index < grid.models[model].size(); ++index) {
        if (!shard || index % grid.shardCount == shard)
            sources.push_back(step[grid.models[model][index]]);
    }
    return sources;
}

/// The layouts of two runs whose dumps record different tensor-parallel sizes. One rank needs no record.
std::optional<std::array<ParallelConfig, 2>> readRecordedLayouts(const std::vector<DumpSource> &target,
                                                                 const std::vector<DumpSource> &bench)
{
    const auto readSize = [](const std::vector<DumpSource> &ranks) {
        const int size = getImporter(ranks.front()).readTensorParallelSize(ranks).value_or(ranks.size() == 1 ? 1 : 0);
        return size > 0 && std::ssize(ranks) % size == 0 ? size : 0;
    };
    if (bench.empty() || target.size() + bench.size() <= 2)
        return std::nullopt;
    const int targetSize = readSize(target);
    const int benchSize = readSize(bench);
    if (targetSize == 0 || benchSize == 0 || targetSize == benchSize)
        return std::nullopt;
    return std::array{ParallelConfig{.tensorParallel = targetSize}, ParallelConfig{.tensorParallel = benchSize}};
}

} // namespace

MergePlanner::MergePlanner(const ComparisonOptions &options, Diagnostics &diagnostics, const TaskContext &task)
    : m_options(options)
    , m_diagnostics(diagnostics)
    , m_task(task)
{
}

std::optional<MergePlanner::Grids> MergePlanner::inferDataParallelGrids(const std::vector<DumpSource> &target,
                                                                        const std::vector<DumpSource> &bench,
                                                                        std::vector<RankProfile> &targetProfiles,
                                                                        std::vector<RankProfile> &benchProfiles)
{
    const bool isTargetFiner = target.size() > bench.size();
    const std::vector<DumpSource> &finer = isTargetFiner ? target : bench;
    const std::size_t modelCount = std::min(target.size(), bench.size());
    const bool isSplit
        = haveProportionalInputs(targetProfiles.front(), target.size(), benchProfiles.front(), bench.size());
    const std::uint32_t inputHash = targetProfiles.front().inputHash;
    const bool mayBeRepeated = modelCount == 1 && inputHash != 0 && inputHash == benchProfiles.front().inputHash
        && holdSameShare(targetProfiles.front(), benchProfiles.front());
    if (finer.size() == modelCount || finer.size() % modelCount != 0 || !(isSplit || mayBeRepeated))
        return std::nullopt;
    std::vector<RankProfile> &profiles = isTargetFiner ? targetProfiles : benchProfiles;
    readProfiles(finer, finer.size(), profiles, m_task);

    RankGrid fine{isSplit ? finer.size() / modelCount : 1, 1, {}, !isSplit};
    RankGrid coarse{1, 1, {}, !isSplit};
    for (std::size_t rank = 0; rank < finer.size(); ++rank) {
        // Pipeline stages take different inputs, and tensor-parallel ranks the same.
        if (isSplit
                ? profiles[rank].firstSender || (rank > 0 && profiles[rank].inputHash == profiles[rank - 1].inputHash)
                : profiles[rank].inputHash != inputHash)
            return std::nullopt;
        if (rank % fine.shardCount == 0) {
            coarse.models.push_back({isSplit ? fine.models.size() : 0});
            fine.models.emplace_back();
        }
        fine.models.back().push_back(rank);
    }
    return isTargetFiner ? Grids{fine, coarse} : Grids{coarse, fine};
}

std::optional<MergePlanner::Grids> MergePlanner::inferGrids(const std::vector<DumpSource> &target,
                                                            const std::vector<DumpSource> &bench)
{
    std::vector<RankProfile> targetValue;
    std::vector<RankProfile> benchValue;
    try {
        parallelInvoke({[&] { readProfiles(target, 1, targetValue, m_task); },
                        [&] { readProfiles(bench, 1, benchValue, m_task); }});
        if (const std::optional<Grids> grids = inferDataParallelGrids(target, bench, targetValue, benchValue))
            return grids;
        if (holdSameShare(targetValue.front(), benchValue.front()) || targetValue.front().weights.empty()
            || benchValue.front().weights.empty())
            return std::nullopt;
        readProfiles(target, target.size(), targetValue, m_task);
        readProfiles(bench, bench.size(), benchValue, m_task);
    } catch (const Error &) {
        return std::nullopt; // Comparing that dump will say what is wrong with it.
    }
    const std::optional<RankGrid> ourGrid = inferGrid(targetValue);
    const std::optional<RankGrid> theirGrid = inferGrid(benchValue);
    if (ourGrid && theirGrid) {
        if (ourGrid->shardCount == theirGrid->shardCount && ourGrid->stageCount == theirGrid->stageCount)
            return std::nullopt;
        if (sharesAddUp(targetValue.front(), ourGrid->shardCount, benchValue.front(), theirGrid->shardCount))
            return Grids{*ourGrid, *theirGrid};
    }
    m_diagnostics.push_back(
        {Severity::Warning, directoryAboveRanks(target),
         TranslatableMessage::tr(
             "The ranks of the two runs hold different shards of the model, but their layout cannot be inferred, so "
             "they are not merged. Dump every rank, or specify --tp and --pp.")});
    return std::nullopt;
}

std::optional<MergePlanner::Grids> MergePlanner::findGrids(const std::vector<DumpSource> &target,
                                                           const std::vector<DumpSource> &bench)
{
    std::optional<Grids> grids;
    if (const auto layouts = m_options.layouts ? m_options.layouts : readRecordedLayouts(target, bench)) {
        const auto [targetGrid, benchGrid]
            = makeRankGrids(*layouts, {target.size(), bench.size()},
                            {directoryAboveRanks(target), bench.empty() ? "" : directoryAboveRanks(bench)});
        grids = {targetGrid, benchGrid};
    } else if (!bench.empty() && target.size() + bench.size() > 2) {
        grids = inferGrids(target, bench);
    }
    for (const auto side : {&Grids::target, &Grids::bench}) {
        if (!grids || ((*grids).*side).models.empty())
            continue;
        const RankGrid &grid = (*grids).*side;
        if (!grid.areShardsTensorParallel) {
            m_diagnostics.push_back(
                {Severity::Info, directoryAboveRanks(side == &Grids::target ? target : bench),
                 TranslatableMessage::tr("Compared as one model. Ranks that split its tokens or experts: %1.")
                     .arg(grid.shardCount)});
            continue;
        }
        m_diagnostics.push_back({Severity::Info, directoryAboveRanks(side == &Grids::target ? target : bench),
                                 TranslatableMessage::tr("Compared as one model, with tp=%1, pp=%2 and dp=%3.")
                                     .arg(grid.shardCount)
                                     .arg(grid.stageCount)
                                     .arg(grid.models.size())});
    }
    return grids;
}

std::vector<DumpPair> MergePlanner::plan(const std::vector<DumpSource> &target, const std::vector<DumpSource> &bench)
{
    if (target.front().isTimeSeries && m_options.layouts)
        throw Error(target.front().file,
                    TranslatableMessage::tr("A monitor's ranks are compared one by one, and cannot be merged."));
    if (target.front().isTimeSeries)
        return {};
    const auto [known, isNew] = m_known.try_emplace({getRankNumbers(target), getRankNumbers(bench)});
    if (isNew)
        known->second = findGrids(target, bench);
    if (!known->second)
        return {};
    const auto &[targetValue, benchValue] = *known->second;
    std::vector<DumpPair> dumpPairs;
    const std::size_t modelCount
        = bench.empty() ? targetValue.models.size() : std::min(targetValue.models.size(), benchValue.models.size());
    for (std::size_t model = 0; model < modelCount; ++model) {
        if (targetValue.shardCount != benchValue.shardCount || !targetValue.areShardsTensorParallel) {
            dumpPairs.push_back({sourcesIn(target, targetValue, model, {}), sourcesIn(bench, benchValue, model, {}),
                                 targetValue.shardCount, benchValue.shardCount});
            continue;
        }
        // Shards that correspond one to one are compared as they are, which needs no estimates.
        for (std::size_t shard = 0; shard < targetValue.shardCount; ++shard)
            dumpPairs.push_back(
                {sourcesIn(target, targetValue, model, shard), sourcesIn(bench, benchValue, model, shard)});
    }
    return dumpPairs;
}

} // namespace driftscope
