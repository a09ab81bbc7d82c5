// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/merge/ParallelLayout.h"

#include "compare/distributed/Communication.h"
#include "compare/distributed/Fingerprints.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace driftscope {
namespace {

/// Replicas may disagree on a few weights, and shards share a few that are not split.
constexpr double minReplicaShare = 0.8;
constexpr std::size_t firstModuleCount = 16;

std::optional<std::size_t> findPredecessor(std::span<const RankProfile> ranks, const RankProfile &own)
{
    for (std::size_t index = 0; index < ranks.size(); ++index) {
        const RankProfile &other = ranks[index];
        const bool isFed = own.firstSender
            ? other.rank == own.firstSender
            : std::ranges::find_first_of(own.foreignInputs, other.outputs) != own.foreignInputs.end();
        if (isFed && &other != &own)
            return index;
    }
    return std::nullopt;
}

bool areReplicas(const RankProfile &first, const RankProfile &second)
{
    if (first.weights.size() != second.weights.size())
        return false;
    double telling = 0;
    double equal = 0;
    for (std::size_t index = 0; index < first.weights.size(); ++index) {
        telling += first.weights[index].hash != 0 ? 1 : 0;
        equal += first.weights[index].hash != 0 && first.weights[index].hash == second.weights[index].hash ? 1 : 0;
    }
    return equal >= minReplicaShare * telling;
}

void profileModule(const Dump &dump, NodeId id, RankProfile &profile, std::set<StringId> &paths)
{
    const Node &node = dump.nodes[id];
    const bool isFirstCall = paths.insert(node.path).second;
    for (const ValueId value : node.values) {
        const Value &tensor = dump.values[value];
        if (tensor.isTensor() && tensor.role == ValueRole::Parameter && isFirstCall) {
            const Fingerprint print = computeFingerprint(dump, value);
            const Shape &shape = dump.getShape(value);
            profile.weights.push_back(
                {std::string(dump.strings[node.path]).append(".").append(dump.strings[tensor.slot]), shape.elementCount,
                 shape.dimensions.size() > 1 && !isConstant(print) ? print.hash : 0});
        } else if (tensor.isTensor() && isProduced(tensor.role) && !dump.tree.parent(id)) {
            profile.outputs.push_back(fingerprintHash(dump, value));
        }
    }
}

std::vector<std::uint32_t> findForeignInputs(const Dump &dump)
{
    std::vector<std::uint32_t> foreign;
    std::set<std::uint32_t> produced;
    std::size_t seen = 0;
    for (const NodeId id : dump.nodes.ids()) {
        if (dump.nodes[id].kind != NodeKind::Module)
            continue;
        for (const ValueId value : dump.nodes[id].values) {
            const Value &tensor = dump.values[value];
            const Fingerprint print = computeFingerprint(dump, value);
            if (isProduced(tensor.role))
                produced.insert(print.hash);
            else if (print && tensor.role <= ValueRole::Keyword && !isConstant(print) && !produced.contains(print.hash))
                foreign.push_back(print.hash);
        }
        if (++seen == firstModuleCount || !dump.tree.parent(id))
            break;
    }
    return foreign;
}

enum GridAxis : std::uint8_t { TensorAxis, ContextAxis, ExpertAxis, DataAxis, PipelineAxis, GridAxisCount };

using GridSizes = std::array<std::size_t, GridAxisCount>;

GridSizes computeGridSizes(const ParallelConfig &layout, std::size_t rankCount, const std::string &directory)
{
    if (layout.rankCount && std::cmp_not_equal(*layout.rankCount, rankCount))
        throw Error(directory,
                    TranslatableMessage::tr("--rank_size is %1, but the step has dumps of %2 %{rank|ranks}.")
                        .arg(*layout.rankCount)
                        .arg(rankCount));
    GridSizes sizes
        = {static_cast<std::size_t>(layout.tensorParallel), static_cast<std::size_t>(layout.contextParallel),
           static_cast<std::size_t>(layout.expertParallel), 1, static_cast<std::size_t>(layout.pipelineParallel)};
    const std::size_t modelSize = std::ranges::fold_left(sizes, std::size_t{1}, std::multiplies());
    if (modelSize == 0 || rankCount % modelSize != 0) {
        throw Error(directory,
                    TranslatableMessage::tr("The step has dumps of %1 %{rank|ranks}, which is not a multiple of %2, "
                                            "the product of --tp, --cp, --ep and --pp.")
                        .arg(rankCount)
                        .arg(modelSize));
    }
    sizes[DataAxis] = rankCount / modelSize;
    return sizes;
}

/// The offsets of the ranks along @p axes, of which the first varies fastest.
std::vector<std::size_t> listRankOffsets(const std::string &order, const GridSizes &sizes,
                                         const std::vector<GridAxis> &axes)
{
    constexpr std::array<std::string_view, GridAxisCount> names = {"tp", "cp", "ep", "dp", "pp"};
    std::vector<std::size_t> offsets = {0};
    for (const std::size_t axis : axes) {
        std::size_t stride = 1;
        for (std::size_t other = 0; other < names.size(); ++other) {
            if (std::pair(order.find(names[other]), other) < std::pair(order.find(names[axis]), axis))
                stride *= sizes[other];
        }
        const std::size_t count = offsets.size();
        for (std::size_t index = count; index < count * sizes[axis]; ++index)
            offsets.push_back(offsets[index - count] + stride);
    }
    return offsets;
}

RankGrid makeRankGrid(const std::string &order, const GridSizes &sizes, std::vector<GridAxis> shardAxes)
{
    RankGrid grid{listRankOffsets(order, sizes, shardAxes).size(), sizes[PipelineAxis], {}};
    std::vector<GridAxis> copyAxes = {TensorAxis, ContextAxis, ExpertAxis, DataAxis};
    std::erase_if(copyAxes, [&](GridAxis axis) { return std::ranges::contains(shardAxes, axis); });
    shardAxes.push_back(PipelineAxis);
    for (const std::size_t first : listRankOffsets(order, sizes, copyAxes)) {
        std::vector<std::size_t> &ranks = grid.models.emplace_back(listRankOffsets(order, sizes, shardAxes));
        for (std::size_t &rank : ranks)
            rank += first;
    }
    return grid;
}

} // namespace

std::array<RankGrid, 2> makeRankGrids(const std::array<ParallelConfig, 2> &layouts,
                                      std::array<std::size_t, 2> rankCounts,
                                      const std::array<std::string, 2> &directories)
{
    const GridSizes target = computeGridSizes(layouts[0], rankCounts[0], directories[0]);
    if (rankCounts[1] == 0)
        return {makeRankGrid(layouts[0].order, target, {TensorAxis}), {}};
    const GridSizes bench = computeGridSizes(layouts[1], rankCounts[1], directories[1]);
    std::vector<GridAxis> shardAxes;
    for (const GridAxis axis : {ContextAxis, ExpertAxis, DataAxis}) {
        // Expert-parallel ranks are data-parallel ranks too.
        if (target[axis] != bench[axis] && (axis != DataAxis || target[ExpertAxis] != bench[ExpertAxis]))
            shardAxes.push_back(axis);
    }
    if (!shardAxes.empty()
        && (target[TensorAxis] != bench[TensorAxis] || (shardAxes.size() > 1 && shardAxes.front() == ContextAxis)))
        throw Error(directories[0],
                    TranslatableMessage::tr("The runs can differ in only one of --tp, --cp and --ep. Compare each with "
                                            "a run that changes one of them."));
    if (shardAxes.empty())
        shardAxes.push_back(TensorAxis);
    std::array grids
        = {makeRankGrid(layouts[0].order, target, shardAxes), makeRankGrid(layouts[1].order, bench, shardAxes)};
    grids[0].areShardsTensorParallel = grids[1].areShardsTensorParallel = shardAxes.front() == TensorAxis;
    return grids;
}

RankProfile computeProfile(const Dump &dump)
{
    RankProfile profile;
    profile.rank = dump.sources.front().rank.value_or(0);
    profile.foreignInputs = findForeignInputs(dump);
    const auto input = std::ranges::find_if(dump.values, [&](const Value &value) {
        return value.isTensor() && value.role == ValueRole::Input && dump.nodes[value.node].kind == NodeKind::Module;
    });
    if (input != dump.values.end()) {
        profile.inputElementCount = dump.shapes[input->shape].elementCount;
        profile.inputHash = fingerprintHash(dump, ValueId(static_cast<std::size_t>(input - dump.values.begin())));
    }
    std::set<StringId> paths;
    for (const NodeId id : dump.nodes.ids()) {
        const Node &node = dump.nodes[id];
        if (node.kind == NodeKind::Module && node.direction == Direction::Forward) {
            profileModule(dump, id, profile, paths);
        } else if (paths.empty()) {
            for (const RecordedCall &call : readCalls(dump, id)) {
                if (call.exchange == Exchange::Receive)
                    profile.firstSender = call.peer;
            }
        }
    }
    return profile;
}

bool holdSameShare(const RankProfile &first, const RankProfile &second)
{
    const auto getSize = [](const RankProfile &profile) {
        double size = 0;
        for (const RankProfile::Weight &weight : profile.weights)
            size += static_cast<double>(weight.elementCount);
        return std::pair(profile.weights.size(), size);
    };
    return getSize(first) == getSize(second);
}

bool haveProportionalInputs(const RankProfile &first, std::size_t firstCount, const RankProfile &second,
                            std::size_t secondCount)
{
    return first.inputElementCount != second.inputElementCount
        && static_cast<double>(first.inputElementCount) * static_cast<double>(firstCount)
        == static_cast<double>(second.inputElementCount) * static_cast<double>(secondCount);
}

std::optional<RankGrid> inferGrid(std::span<const RankProfile> ranks)
{
    std::vector<std::optional<std::size_t>> predecessors;
    for (const RankProfile &rank : ranks)
        predecessors.push_back(findPredecessor(ranks, rank));

    using Replicas = std::vector<std::size_t>;
    std::map<std::size_t, std::vector<Replicas>> stages; // Each has its shards, in the order of their lowest ranks.
    for (std::size_t index = 0; index < ranks.size(); ++index) {
        std::size_t stage = 0;
        for (auto before = predecessors[index]; before; before = predecessors[*before]) {
            if (++stage == ranks.size())
                return std::nullopt;
        }
        std::vector<Replicas> &shards = stages[stage];
        const auto shard = std::ranges::find_if(
            shards, [&](const Replicas &replicas) { return areReplicas(ranks[replicas.front()], ranks[index]); });
        (shard == shards.end() ? shards.emplace_back() : *shard).push_back(index);
    }

    RankGrid grid{stages.at(0).size(), stages.size(), {}};
    grid.models.resize(stages.at(0).front().size());
    for (const auto &stage : stages) {
        for (const Replicas &replicas : stage.second) {
            if (stage.second.size() != grid.shardCount || replicas.size() != grid.models.size()
                || ranks[replicas.front()].weights.size() != ranks[stage.second.front().front()].weights.size())
                return std::nullopt;
            for (std::size_t model = 0; model < replicas.size(); ++model)
                grid.models[model].push_back(replicas[model]);
        }
    }
    return grid;
}

bool sharesAddUp(const RankProfile &first, std::size_t firstShardCount, const RankProfile &second,
                 std::size_t secondShardCount)
{
    // Names may differ between the runs, so sizes are matched: each must be the other's whole or shard.
    std::set<double> sizes;
    for (const RankProfile::Weight &weight : second.weights)
        sizes.insert(static_cast<double>(weight.elementCount));
    std::map<std::string_view, std::int64_t> byName;
    for (const RankProfile::Weight &weight : second.weights)
        byName.emplace(weight.name, weight.elementCount);
    const double ratio = static_cast<double>(firstShardCount) / static_cast<double>(secondShardCount);
    int balance = 0;
    bool isAnySplit = firstShardCount == secondShardCount;
    for (const RankProfile::Weight &weight : first.weights) {
        const double expected = static_cast<double>(weight.elementCount) * ratio;
        const auto named = byName.find(weight.name);
        if (named == byName.end()) {
            isAnySplit |= sizes.contains(expected);
        } else if (named->second != weight.elementCount) {
            balance += static_cast<double>(named->second) == expected ? 1 : -1;
            isAnySplit = true;
        }
    }
    return isAnySplit && balance >= 0;
}

} // namespace driftscope
