// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/MatchScorer.h"

#include "compare/alignment/Similarity.h"

#include <algorithm>
#include <bit>

namespace driftscope::pairing {
namespace {

float pointsIf(bool condition, float points)
{
    return condition ? points : 0;
}

Key extremesKey(double max, double min)
{
    return mixKeys(std::bit_cast<Key>(max), std::bit_cast<Key>(min));
}

/// Of the statistics to about 1%.
Key getRoughKey(const Value &tensor)
{
    constexpr int droppedBits = 46;
    Key key = 0;
    for (const Statistic which : {Statistic::Max, Statistic::Min, Statistic::Norm})
        key = mixKeys(key, std::bit_cast<Key>(tensor.getStatistic(which)) >> droppedBits);
    return key;
}

} // namespace

MatchScorer::MatchScorer(const NodeFeatureTable &target, const NodeFeatureTable &bench, OperatorAliases aliases)
    : m_profiles{&target, &bench}
    , m_aliases(std::move(aliases))
{
    std::ranges::sort(m_aliases);
}

bool MatchScorer::areComparable(const NodePair &nodes) const
{
    const Node &target = profile(TargetSide).dump().nodes[nodes[TargetSide]];
    const Node &bench = profile(BenchSide).dump().nodes[nodes[BenchSide]];
    return target.kind == bench.kind && target.direction == bench.direction
        && target.isRecomputed == bench.isRecomputed;
}

bool MatchScorer::sizesAgree(const PerSide<ValueId> &values) const
{
    return !values[TargetSide] || !values[BenchSide]
        || profile(TargetSide).dump().getShape(values[TargetSide]).elementCount
        == profile(BenchSide).dump().getShape(values[BenchSide]).elementCount;
}

float MatchScorer::tieBreak(const NodePair &nodes) const
{
    const Dump &targetDump = profile(TargetSide).dump();
    const Dump &benchDump = profile(BenchSide).dump();
    const NodeFeatures &target = profile(TargetSide)[nodes[TargetSide]];
    const NodeFeatures &bench = profile(BenchSide)[nodes[BenchSide]];
    float points = pointsIf(isKnownAndEqual(target.code, bench.code), 1.5F)
        + pointsIf(isKnownAndEqual(target.site, bench.site), 0.5F)
        + pointsIf(target.arguments == bench.arguments, 0.75F)
        + pointsIf(targetDump.nodes[nodes[TargetSide]].microStep == benchDump.nodes[nodes[BenchSide]].microStep, 0.25F);
    for (std::size_t input = 0; input < target.inputs.size(); ++input) {
        if (target.inputs[input] && bench.inputs[input])
            points += computeSimilarity(targetDump.values[target.inputs[input]], benchDump.values[bench.inputs[input]]);
    }
    return points;
}

MatchScore MatchScorer::ofCalls(const NodePair &nodes) const
{
    const NodeFeatures &target = profile(TargetSide)[nodes[TargetSide]];
    const NodeFeatures &bench = profile(BenchSide)[nodes[BenchSide]];
    const bool isMapped
        = std::binary_search(m_aliases.begin(), m_aliases.end(), PerSide<Key>{target.spelling, bench.spelling});
    if ((target.operation != bench.operation && !isMapped) || !areComparable(nodes))
        return {};

    const bool isSpeltAlike = target.spelling == bench.spelling;
    MatchScore matchScore{1 + pointsIf(isSpeltAlike, 0.5F) + tieBreak(nodes), isSpeltAlike ? 1 : 0.9F,
                          isSpeltAlike ? PairReason::SameName : PairReason::Equivalent};
    if (isMapped) {
        matchScore = {matchScore.score + 8, 1, PairReason::Mapping};
    } else if (target.shapes == 0 || bench.shapes == 0) {
        // Calls without a record compare nothing, so they must not outvote those with one.
        matchScore.score = matchScore.score / 4;
    } else if (target.shapes == bench.shapes) {
        matchScore.score += 3;
    } else if (sizesAgree({target.inputs[0], bench.inputs[0]}) && sizesAgree({target.output, bench.output})) {
        matchScore.score += 1.5F;
        matchScore.confidence *= 0.9F;
    } else if (isKnownAndEqual(target.code, bench.code)) {
        matchScore.confidence *= 0.9F;
    } else {
        matchScore.score /= 2;
        matchScore.confidence *= 0.7F;
        matchScore.neighboursNeeded = target.ranks == bench.ranks ? 1 : 2;
    }
    return matchScore;
}

bool MatchScorer::isWrapperOfPartner(const NodePair &nodes) const
{
    return std::ranges::any_of(bothSides, [&](Side side) {
        const NodeFeatureTable &own = profile(side);
        const NodeFeatureTable &others = profile(opposite(side));
        const NodeId core = own.module(nodes[side]).core;
        const NodeId other = nodes[opposite(side)];
        const double weightCount = others.module(other).weights.count;
        if (!core || own[nodes[side]].operation == others[other].operation
            || (hasWeights() && own.module(core).weights.count != weightCount))
            return false;
        if (own.module(nodes[side]).innerModules <= others.module(other).innerModules)
            return false;
        const bool holdsMore = hasWeights() && weightCount > 0 && own.module(nodes[side]).weights.count != weightCount;
        return holdsMore || own[core].operation == others[other].operation;
    });
}

MatchScore MatchScorer::ofModules(const NodePair &nodes) const
{
    if (!areComparable(nodes) || isWrapperOfPartner(nodes))
        return {};
    const NodeFeatures &target = profile(TargetSide)[nodes[TargetSide]];
    const NodeFeatures &bench = profile(BenchSide)[nodes[BenchSide]];
    const ModuleFeatures &targetModule = profile(TargetSide).module(nodes[TargetSide]);
    const ModuleFeatures &benchModule = profile(BenchSide).module(nodes[BenchSide]);

    const bool sameClass = target.operation == bench.operation;
    const bool sameName = targetModule.lastName == benchModule.lastName;
    const bool sameBody = isKnownAndEqual(targetModule.body, benchModule.body);
    const bool sameSizes = sizesAgree({target.inputs[0], bench.inputs[0]}) && sizesAgree({target.output, bench.output});
    const bool bothHoldModules = targetModule.core && benchModule.core;
    const bool sameRole = sameClass || sameBody || (sameName && !targetModule.isNumbered);
    const auto [fewer, more] = std::minmax(targetModule.weights.count, benchModule.weights.count);
    const float weights = targetModule.weights.closenessTo(benchModule.weights);

    MatchScore matchScore{0, 0.7F + pointsIf(sameClass, 0.1F) + pointsIf(sameName, 0.1F), PairReason::Structure};
    if (hasWeights() && more > 0) {
        if (weights >= agreeingCloseness && (sameSizes || sameRole))
            matchScore = {2, 0.95F, PairReason::Parameters};
        else if (fewer == more && sameSizes)
            matchScore = {1, matchScore.confidence, PairReason::Structure, sameRole || bothHoldModules ? 0 : 1};
        else if (sameSizes && (fewer > 0.9 * more || (bothHoldModules && sameRole && fewer > 0)))
            matchScore = {0, 0.6F, PairReason::Structure, sameRole ? 0 : 1};
        else if (sameClass && fewer == more)
            matchScore = {0, 0.6F, PairReason::Structure, 1};
        else
            return {};
    } else if (!sameRole || !sameSizes) {
        const bool bodiesDiffer = targetModule.body != 0 && benchModule.body != 0 && !bothHoldModules;
        if (!sameClass && (!sameSizes || bodiesDiffer || bool(targetModule.core) != bool(benchModule.core)))
            return {};
        matchScore = {0, 0.5F, PairReason::Structure, 2};
    }
    matchScore.score += 1 + 4 * weights + pointsIf(sameClass, 1) + pointsIf(sameName, 1) + pointsIf(sameBody, 1)
        + pointsIf(target.shapes == bench.shapes, 1) + tieBreak(nodes);
    return matchScore;
}

SequenceItem MatchScorer::sequenceItem(Side side, NodeId node) const
{
    const NodeFeatures &traits = profile(side)[node];
    const ModuleFeatures &module = profile(side).module(node);
    SequenceItem item;
    item.loose
        = mixKeys(traits.module == 0 ? traits.operation : std::bit_cast<Key>(module.weights.count), traits.shapes);
    item.exact = mixKeys(mixKeys(item.loose, traits.operation), mixKeys(traits.arguments, traits.code));
    if (traits.inputs[0])
        item.hint = mixKeys(item.loose, getRoughKey(profile(side).dump().values[traits.inputs[0]]));
    if (module.weights.squares > 0) {
        item.anchor = mixKeys(item.loose, extremesKey(module.weights.max, module.weights.min));
        item.exact = mixKeys(item.exact, item.anchor);
    } else if (traits.inputs[1]) { // Where operators take their weight.
        const Value &input = profile(side).dump().values[traits.inputs[1]];
        item.anchor
            = mixKeys(item.loose, extremesKey(input.getStatistic(Statistic::Max), input.getStatistic(Statistic::Min)));
    }
    return item;
}

} // namespace driftscope::pairing
