// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/Merge.h"

#include "base/Parallel.h"
#include "compare/alignment/Align.h"
#include "compare/distributed/merge/Experts.h"
#include "compare/distributed/merge/Interleaving.h"
#include "compare/distributed/merge/JoinShards.h"
#include "compare/distributed/merge/JoinStages.h"
#include "compare/distributed/merge/ParallelLayout.h"
#include "compare/distributed/merge/TokenSharding.h"

#include <algorithm>
#include <array>

namespace driftscope {
namespace {

/// One whole pipeline for each shard.
std::vector<DumpPtr> joinPipelines(const SplitModel &model, const TaskContext &task)
{
    std::vector<DumpPtr> pipelines(model.dumps.empty() ? 0 : model.shardCount);
    parallelFor(pipelines.size(), [&](std::size_t shard) {
        std::vector<const Dump *> stages;
        for (std::size_t index = shard; index < model.dumps.size(); index += model.shardCount)
            stages.push_back(model.dumps[index].get());
        pipelines[shard] = std::make_shared<const Dump>(joinStages(stages, task));
    });
    return pipelines;
}

ReferenceShard guideFrom(const Alignment &alignment, const Dump &own, ValueId AlignedValue::*ownSide,
                         const std::vector<DumpPtr> &other, ValueId AlignedValue::*otherSide)
{
    ReferenceShard guide{other.front().get(), other.size(), Table<ValueId, ValueId>(own.values.size())};
    for (const AlignedValue &row : alignment.rows) {
        if (own.values.ids().contains(row.*ownSide) && guide.dump->values.ids().contains(row.*otherSide))
            guide.counterparts[row.*ownSide] = row.*otherSide;
    }
    return guide;
}

/// Whether the ranks of a side split the tokens between them, and not the weights.
bool splitsTokens(const SplitModel &target, const SplitModel &bench)
{
    if (bench.dumps.empty() || std::max(target.shardCount, bench.shardCount) < 2)
        return false;
    // Equally many ranks are merged only if they distribute the experts differently.
    return target.shardCount == bench.shardCount
        || haveProportionalInputs(computeProfile(*target.dumps.front()), target.shardCount,
                                  computeProfile(*bench.dumps.front()), bench.shardCount);
}

/// Whether each rank of @p own holds whole experts that the others lack.
bool distributesExperts(const SplitModel &own, const SplitModel &other, bool isTokenSplit)
{
    for (std::size_t first = 0; own.shardCount > 1 && !other.dumps.empty() && first < own.dumps.size();
         first += own.shardCount) {
        const std::int64_t size = measureFirstExpert(*own.dumps[first]);
        const auto hasSameSize = [&](const DumpPtr &dump) { return size > 0 && measureFirstExpert(*dump) == size; };
        if (haveDifferentExperts({own.dumps[first], own.dumps[first + 1]})
            && (isTokenSplit || std::ranges::any_of(other.dumps, hasSameSize)))
            return true;
    }
    return false;
}

void separateExperts(Shards &shards)
{
    for (const NodeId node : shards.lead().nodes.ids()) {
        if (isInsideExpert(shards.lead(), node))
            shards.separate(node);
    }
}

} // namespace

MergedModels mergeRanks(SplitModel target, SplitModel bench, const Mapping &mapping, const TensorSource &tensors,
                        const TaskContext &task)
{
    const bool isTokenSplit = splitsTokens(target, bench);
    const std::array hasOwnExperts
        = {distributesExperts(target, bench, isTokenSplit), distributesExperts(bench, target, isTokenSplit)};
    const bool isExpertParallel = hasOwnExperts[0] || hasOwnExperts[1];
    // Ranks that hold the whole model make the same update, which joining pipeline stages would leave out.
    const bool keepsUpdate = isTokenSplit && !isExpertParallel && target.dumps.size() == target.shardCount
        && bench.dumps.size() == bench.shardCount;
    std::array<std::vector<DumpPtr>, 2> sides = {keepsUpdate ? target.dumps : joinPipelines(target, task),
                                                 keepsUpdate ? bench.dumps : joinPipelines(bench, task)};
    target = bench = {};
    for (std::size_t side = 0; isExpertParallel && side < sides.size(); ++side) {
        if (hasOwnExperts[side])
            renumberExperts(sides[side]);
        dropDispatchRecords(sides[side]);
    }
    std::array<DumpPtr, 2> merged = {sides[0].front(), sides[1].empty() ? nullptr : sides[1].front()};
    std::array<ReferenceShard, 2> guides;
    if (!sides[1].empty() && sides[0].size() != sides[1].size()) {
        const Alignment leads = align(merged[0], merged[1], mapping, {task.stop, {}});
        guides = {guideFrom(leads, *merged[0], &AlignedValue::target, sides[1], &AlignedValue::bench),
                  guideFrom(leads, *merged[1], &AlignedValue::bench, sides[0], &AlignedValue::target)};
    }

    // Only the finer side can be looked up in the other, which is then interleaved in the same way.
    const std::size_t finer = sides[0].size() >= sides[1].size() ? 0 : 1;
    Table<ValueId, ShardingSpec> finerCuts;
    for (const std::size_t side : {finer, 1 - finer}) {
        if (sides[side].size() < 2)
            continue;
        Shards shards(sides[side], task);
        if (hasOwnExperts[side])
            separateExperts(shards);
        const ReferenceShard &guide = guides[side];
        Table<ValueId, ShardingSpec> cuts = inferSharding(shards, guide, task);
        const double gradientFactor = isTokenSplit ? inferTokenSharding(shards, guide, cuts, task) : 1;
        if (guide.dump && side == finer) {
            findInterleaving(shards, guide, tensors, cuts, task);
            finerCuts = cuts;
        } else if (guide.dump) {
            for (const ValueId value : cuts.ids()) {
                const ShardingSpec other
                    = guide.counterparts[value] ? finerCuts[guide.counterparts[value]] : ShardingSpec();
                cuts[value].blocks = other.blocks;
                cuts[value].isMirrored = other.isMirrored;
            }
        }
        merged[side] = std::make_shared<const Dump>(joinShards(shards, cuts, gradientFactor, task));
    }
    return {merged[0], merged[1]};
}

} // namespace driftscope
