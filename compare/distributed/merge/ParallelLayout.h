// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

#include <array>

namespace driftscope {

/// A layout as the user states it, in msprobe's terms.
struct ParallelConfig
{
    std::optional<int> rankCount;
    int tensorParallel = 1;
    int pipelineParallel = 1;
    int contextParallel = 1;
    int expertParallel = 1;
    std::string order = "tp-cp-ep-dp-pp"; ///< The first name varies fastest.
};

/// Which ranks hold one model between them.
struct RankGrid
{
    std::size_t shardCount = 1;
    std::size_t stageCount = 1;
    /// For each data-parallel copy of the model, its ranks by stage and then by shard, as positions in the list of
    /// ranks.
    std::vector<std::vector<std::size_t>> models;
    bool areShardsTensorParallel = true; ///< Otherwise they split the tokens or the experts.
};

/// The grids of the target and the bench. A bench with no ranks has no models. The shards of a model are the ranks
/// along the axes in which the runs differ. Throws Error, naming one of @p directories, if a layout does not fit.
std::array<RankGrid, 2> makeRankGrids(const std::array<ParallelConfig, 2> &layouts,
                                      std::array<std::size_t, 2> rankCounts,
                                      const std::array<std::string, 2> &directories);

/// The little of one rank's dump that shows its place in a layout.
struct RankProfile
{
    struct Weight
    {
        std::string name;
        std::int64_t elementCount = 0;
        std::uint32_t hash = 0; ///< 0 unless it is a matrix with more than one value.
    };

    int rank = 0;
    std::int64_t inputElementCount = 0; ///< Of the first tensor that a module took.
    std::uint32_t inputHash = 0;
    std::vector<Weight> weights;
    std::optional<int> firstSender; ///< Of what arrived before any module ran.
    std::vector<std::uint32_t> foreignInputs; ///< What the first modules took in that no module here gave out.
    std::vector<std::uint32_t> outputs; ///< Of the outermost modules.
};

RankProfile computeProfile(const Dump &dump);

/// Whether two ranks hold the same amount of the model, which they do if their runs are laid out alike.
bool holdSameShare(const RankProfile &first, const RankProfile &second);

/// Whether the inputs of two ranks differ in size, and are equal in total if their runs have these numbers of such
/// ranks.
bool haveProportionalInputs(const RankProfile &first, std::size_t firstCount, const RankProfile &second,
                            std::size_t secondCount);

/// Finds stages by the flow of activations, and tells shards from replicas by their weights. Gives nothing if the
/// ranks form no regular grid.
std::optional<RankGrid> inferGrid(std::span<const RankProfile> ranks);

/// Whether the weights of two ranks are sized as their numbers of shards say. They are not if ranks are missing.
bool sharesAddUp(const RankProfile &first, std::size_t firstShardCount, const RankProfile &second,
                 std::size_t secondShardCount);

} // namespace driftscope
