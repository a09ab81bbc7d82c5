// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/FusedProjections.h"

#include "compare/alignment/ModulePath.h"
#include "compare/alignment/Similarity.h"

#include <algorithm>

namespace driftscope::pairing {
namespace {

using Parts = std::vector<NodeId>;

constexpr std::size_t maxFusedParts = 4;

bool isProjection(const NodeFeatureTable &profile, NodeId node)
{
    static const Key linear = getKey("linear");
    const NodeFeatures &traits = profile[node];
    if (!traits.output || profile.dump().getShape(traits.output).dimensions.empty()
        || profile.dump().nodes[node].direction != Direction::Forward)
        return false;
    return traits.operation == linear || (profile.module(node).weights.count > 0 && !profile.module(node).core);
}

bool readSameTensor(const NodeFeatureTable &profile, NodeId first, NodeId second)
{
    const Dump &dump = profile.dump();
    const ValueId own = profile[first].inputs[0];
    const ValueId other = profile[second].inputs[0];
    if (profile[first].operation != profile[second].operation)
        return false;
    if (!own || !other)
        return dump.tree.parent(first) == dump.tree.parent(second);
    const auto isSameNumber
        = [](double left, double right) { return left == right || (left != left && right != right); };
    const auto &numbers = dump.values[own].statistics;
    return dump.values[own].shape == dump.values[other].shape
        && std::equal(numbers.begin(), numbers.end(), dump.values[other].statistics.begin(), isSameNumber);
}

/// Fused weights hold query, key, value and gate, up in this order, whatever the order of the separate calls.
void sortByConvention(const Dump &dump, Parts &parts)
{
    const auto getLocation = [&](NodeId part) {
        std::string_view name = getLastName(dump.strings[dump.nodes[part].path]);
        for (const std::string_view prefix : {"to_", "linear_", "w_", "w"}) {
            if (name.starts_with(prefix))
                name.remove_prefix(prefix.size());
        }
        return name.empty() ? std::string_view::npos : std::string_view("qkvgu13").find(name.front());
    };
    if (std::ranges::none_of(parts, [&](NodeId part) { return getLocation(part) == std::string_view::npos; }))
        std::ranges::stable_sort(parts, [&](NodeId a, NodeId b) { return getLocation(a) < getLocation(b); });
}

std::vector<Parts> groupByInput(const NodeFeatureTable &profile, const std::vector<NodeId> &projections)
{
    std::vector<Parts> groups;
    for (const NodeId node : projections) {
        if (groups.empty() || !readSameTensor(profile, groups.back().back(), node))
            groups.emplace_back();
        groups.back().push_back(node);
    }
    std::erase_if(groups, [](const Parts &parts) { return parts.size() < 2 || parts.size() > maxFusedParts; });
    for (Parts &parts : groups)
        sortByConvention(profile.dump(), parts);
    return groups;
}

/// 0 if the shapes do not add up, 1 if they do, and up to 2 if the weights do too.
float scoreFusion(const NodeFeatureTable &wholeProfile, NodeId whole, const NodeFeatureTable &partProfile,
                  const Parts &parts)
{
    const Shape &wholeShape = wholeProfile.dump().getShape(wholeProfile[whole].output);
    double elements = 0;
    double width = 0;
    Weights weights;
    for (const NodeId part : parts) {
        const Shape &shape = partProfile.dump().getShape(partProfile[part].output);
        elements += static_cast<double>(shape.elementCount);
        width += static_cast<double>(shape.dimensions.back());
        weights.add(partProfile.module(part).weights);
    }
    const ValueId wholeInput = wholeProfile[whole].inputs[0];
    const ValueId partInput = partProfile[parts.front()].inputs[0];
    const bool inputsDiffer = wholeInput && partInput
        && wholeProfile.dump().getShape(wholeInput).elementCount != partProfile.dump().getShape(partInput).elementCount;
    if (inputsDiffer || elements != static_cast<double>(wholeShape.elementCount)
        || width != static_cast<double>(wholeShape.dimensions.back())
        || wholeProfile.dump().nodes[whole].kind != partProfile.dump().nodes[parts.front()].kind)
        return 0;
    return 1 + wholeProfile.module(whole).weights.closenessTo(weights);
}

void fuseInsides(const Fusion &outer, float confidence, const MatchScorer &scorer, NodeMatching &matching)
{
    const NodeFeatureTable &wholeProfile = scorer.profile(outer.wholeSide);
    const Side partSide = opposite(outer.wholeSide);
    const NodeFeatureTable &partProfile = scorer.profile(partSide);
    for (const NodeId call : wholeProfile.dump().tree.children(outer.whole)) {
        Fusion inner{outer.wholeSide, call, {}};
        for (const NodeId part : outer.parts) {
            const auto calls = partProfile.dump().tree.children(part);
            const auto same = std::ranges::find_if(calls, [&](NodeId other) {
                return partProfile[other].operation == wholeProfile[call].operation && matching.isFree(partSide, other);
            });
            inner.parts.push_back(same == calls.end() ? NodeId() : *same);
        }
        matching.fuse(inner, confidence);
    }
}

} // namespace

void pairFusedProjections(const PerSide<std::vector<NodeId>> &nodes, const MatchScorer &scorer, NodeMatching &matching,
                          const TaskContext &task)
{
    for (const Side wholeSide : bothSides) {
        const Side partSide = opposite(wholeSide);
        PerSide<std::vector<NodeId>> projections;
        for (const Side side : bothSides) {
            std::copy_if(
                nodes[side].begin(), nodes[side].end(), std::back_inserter(projections[side]),
                [&](NodeId node) { return matching.isFree(side, node) && isProjection(scorer.profile(side), node); });
        }
        const std::vector<NodeId> &wholes = projections[wholeSide];
        const std::vector<Parts> groups = groupByInput(scorer.profile(partSide), projections[partSide]);
        const ScoreFunction score = [&](const Match &match) {
            return scoreFusion(scorer.profile(wholeSide), wholes[match[0]], scorer.profile(partSide), groups[match[1]]);
        };
        const PerSide<std::vector<SequenceItem>> items
            = {std::vector<SequenceItem>(wholes.size(), {1, 1}), std::vector<SequenceItem>(groups.size(), {2, 2})};
        for (const Match &match : diffSequences(items, score, task)) {
            const Fusion fusion{wholeSide, wholes[match[0]], groups[match[1]]};
            const float confidence = score(match) >= 1 + agreeingCloseness ? 0.95F : 0.7F;
            matching.fuse(fusion, confidence);
            fuseInsides(fusion, confidence, scorer, matching);
        }
    }
}

} // namespace driftscope::pairing
