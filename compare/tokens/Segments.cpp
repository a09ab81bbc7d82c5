// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/tokens/Segments.h"

#include "compare/metrics/ValueReader.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <utility>

namespace driftscope::batching {
namespace {

std::int64_t countSlots(std::span<const TokenPass> passes)
{
    std::int64_t count = 0;
    for (const TokenPass &pass : passes)
        count += pass.batchSize * pass.length;
    return count;
}

Batching summarizePasses(std::span<const TokenPass> passes)
{
    Batching batching;
    batching.passCount = std::ssize(passes);
    batching.tokenCount = countSlots(passes);
    batching.usesCache = std::ranges::any_of(passes, &TokenPass::continuesPrevious);
    batching.isPadded = std::ranges::any_of(passes, &TokenPass::hasPadding);
    return batching;
}

/// Padding that no mask marks: one repeated id at the end of a row, also after a generated end-of-sequence token.
bool isUnmarkedPadding(const UnmatchedTokens &tokens, std::span<const TokenPass> passes)
{
    const TokenPass &pass = passes[static_cast<std::size_t>(tokens.locations.back().pass)];
    return pass.batchSize > 1 && (!pass.mask || pass.continuesPrevious)
        && std::ranges::adjacent_find(tokens.ids, std::not_equal_to()) == tokens.ids.end();
}

void countTokens(const SequenceMatching &matching, Side side, SegmentPlan &plan)
{
    const std::span<const TokenPass> passes = plan.passes[side];
    Batching &batching = plan.batching[side] = summarizePasses(passes);
    batching.sequenceCount = std::ssize(matching.matches);
    batching.tokenCount = std::ssize(plan.tokens);
    // Generation does not process the last token that it selects.
    const bool mayHoldLastToken = std::ranges::any_of(plan.passes[opposite(side)], [](const TokenPass &pass) {
        return pass.calls.selection || pass.continuesPrevious;
    });
    for (const UnmatchedTokens &tokens : matching.unmatched[side]) {
        if (isUnmarkedPadding(tokens, passes)) {
            batching.isPadded = true;
            continue;
        }
        batching.tokenCount += std::ssize(tokens.ids);
        if (tokens.ids.size() > 1 || !mayHoldLastToken)
            batching.unmatchedTokenCount += std::ssize(tokens.ids);
    }
    std::map<std::pair<std::int32_t, std::int32_t>, int> startCounts;
    for (const SequenceMatch &match : matching.matches) {
        const TokenLocation &first = match.locations[side].front();
        batching.isPacked |= ++startCounts[{first.pass, first.row}] > 1;
        batching.isPadded |= first.column > 0 && startCounts[{first.pass, first.row}] == 1 && !batching.isPacked
            && passes[static_cast<std::size_t>(first.pass)].batchSize > 1;
    }
}

bool extendsRun(const SequenceMatch &match, std::size_t index)
{
    return index > 0 && std::ranges::all_of(match.locations, [&](std::span<const TokenLocation> locations) {
               const TokenLocation &previous = locations[index - 1];
               const TokenLocation &location = locations[index];
               return location.pass == previous.pass && location.row == previous.row
                   && location.column == previous.column + 1;
           });
}

TokenRun startRun(const SegmentPlan &plan, const SequenceMatch &match, std::size_t index)
{
    TokenRun run;
    run.firstToken = plan.tokens.size();
    run.position = static_cast<std::int64_t>(index);
    run.hasContext = true;
    for (const Side side : bothSides) {
        const auto getKeyIndex = [&](const TokenLocation &location) {
            return plan.passes[side][static_cast<std::size_t>(location.pass)].pastLength + location.column;
        };
        const TokenLocation &first = match.locations[side].front();
        const TokenLocation &location = match.locations[side][index];
        run.rows[side] = location.row;
        run.columns[side] = location.column;
        run.hasContext &= location.row == first.row && getKeyIndex(location) - getKeyIndex(first) == run.position;
    }
    return run;
}

void findSegments(const SequenceMatching &matching, SegmentPlan &plan)
{
    std::map<PerSide<std::size_t>, std::vector<TokenRun>> runsByPasses;
    std::int32_t sequence = 0;
    for (const SequenceMatch &match : matching.matches) {
        const auto getShift = [&](std::size_t index) {
            return std::int64_t{match.locations[TargetSide][index].positionId}
            - match.locations[BenchSide][index].positionId;
        };
        plan.hasShiftedPositions |= getShift(0) != 0;
        for (std::size_t index = 0; index < match.ids.size(); ++index) {
            const TokenLocation &target = match.locations[TargetSide][index];
            const TokenLocation &bench = match.locations[BenchSide][index];
            std::vector<TokenRun> &runs
                = runsByPasses[{static_cast<std::size_t>(target.pass), static_cast<std::size_t>(bench.pass)}];
            if (!extendsRun(match, index))
                runs.push_back(startRun(plan, match, index));
            ++runs.back().count;
            runs.back().endsRow = {target.isLastInRow, bench.isLastInRow};
            if (getShift(index) != getShift(0) && !plan.positionMismatch)
                plan.positionMismatch = {plan.tokens.size(), {target.positionId, bench.positionId}};
            plan.movesTokens |= target.pass != bench.pass || target.row != bench.row || target.column != bench.column;
            AlignedToken &token = plan.tokens.emplace_back();
            token.sequence = sequence;
            token.position = static_cast<std::int32_t>(index);
            token.id = match.ids[index];
            token.nextId = index + 1 < match.ids.size() ? match.ids[index + 1] : match.nextId;
        }
        ++sequence;
    }
    plan.hasShiftedPositions &= !plan.positionMismatch;
    for (auto &[passes, runs] : runsByPasses)
        plan.segments.push_back({passes, std::move(runs)});
}

struct IdExtremes
{
    double min = HUGE_VAL;
    double max = -HUGE_VAL;

    bool contains(const IdExtremes &other) const { return min <= other.min && max >= other.max; }
    bool operator==(const IdExtremes &) const = default;
};

IdExtremes findIdExtremes(const Dump &dump, std::span<const TokenPass> passes)
{
    IdExtremes extremes;
    for (const TokenPass &pass : passes) {
        extremes.min = std::min(extremes.min, dump.values[pass.calls.tokens].getStatistic(Statistic::Min));
        extremes.max = std::max(extremes.max, dump.values[pass.calls.tokens].getStatistic(Statistic::Max));
    }
    return extremes;
}

/// Of an integer tensor the collector records only the extremes, so the number of padded positions is unknown.
bool mayHaveSameTokens(const PerSide<const Dump *> &dumps, const SegmentPlan &plan)
{
    const PerSide<IdExtremes> extremes = {findIdExtremes(*dumps[TargetSide], plan.passes[TargetSide]),
                                          findIdExtremes(*dumps[BenchSide], plan.passes[BenchSide])};
    const auto &[target, bench] = plan.batching;
    if ((target.tokenCount == bench.tokenCount || (target.isPadded && bench.isPadded))
        && extremes[TargetSide] == extremes[BenchSide])
        return true;
    return std::ranges::any_of(bothSides, [&](Side side) {
        const Batching &own = plan.batching[side];
        const Batching &other = plan.batching[opposite(side)];
        const IdExtremes &otherExtremes = extremes[opposite(side)];
        // The padding id changes at most one of the extremes.
        const bool addsPadding = own.isPadded && !other.isPadded && own.tokenCount > other.tokenCount
            && (extremes[side].min == otherExtremes.min || extremes[side].max == otherExtremes.max);
        const bool holdsGeneration
            = other.usesCache && !own.usesCache && own.passCount < other.passCount && own.tokenCount > other.tokenCount;
        return (addsPadding || holdsGeneration) && extremes[side].contains(otherExtremes);
    });
}

/// Pairs the passes that cover the same share of their run's tokens.
void findProportionalSegments(SegmentPlan &plan)
{
    PerSide<std::size_t> indices = {};
    PerSide<std::int64_t> starts = {};
    while (indices[TargetSide] < plan.passes[TargetSide].size() && indices[BenchSide] < plan.passes[BenchSide].size()) {
        const Segment &segment = plan.segments.emplace_back(indices);
        PerSide<std::int64_t> ends = {};
        PerSide<double> shares = {};
        for (const Side side : bothSides) {
            ends[side] = starts[side] + plan.getPass(segment, side).batchSize * plan.getPass(segment, side).length;
            shares[side] = static_cast<double>(ends[side]) / static_cast<double>(plan.batching[side].tokenCount);
        }
        for (const Side side : bothSides) {
            if (shares[side] <= shares[opposite(side)]) {
                starts[side] = ends[side];
                ++indices[side];
            }
        }
    }
}

} // namespace

bool hasTokenIds(const Dump &dump, std::span<const TokenPass> passes)
{
    return std::ranges::all_of(passes, [&](const TokenPass &pass) { return hasElements(dump, pass.calls.tokens); });
}

SegmentPlan planFromTokenIds(const PerSide<const Dump *> &dumps, PerSide<std::vector<TokenPass>> passes,
                             const TensorSource &tensors, const TaskContext &task)
{
    SegmentPlan plan;
    plan.passes = std::move(passes);
    PerSide<std::vector<TokenSequence>> sequences;
    for (const Side side : bothSides)
        sequences[side] = readSequences(*dumps[side], plan.passes[side], tensors, task);
    const SequenceMatching matching = matchSequences(sequences, task);
    findSegments(matching, plan);
    for (const Side side : bothSides)
        countTokens(matching, side, plan);
    return plan;
}

std::optional<SegmentPlan> planFromStatistics(const PerSide<const Dump *> &dumps,
                                              PerSide<std::vector<TokenPass>> passes)
{
    SegmentPlan plan;
    plan.passes = std::move(passes);
    for (const Side side : bothSides)
        plan.batching[side] = summarizePasses(plan.passes[side]);
    if (!mayHaveSameTokens(dumps, plan))
        return std::nullopt;
    findProportionalSegments(plan);
    const auto &[target, bench] = plan.batching;
    const bool hasEqualPadding
        = target.isPadded == bench.isPadded
        && (!target.isPadded || std::ranges::all_of(plan.segments, [&](const Segment &segment) {
               return target.usesCache || bench.usesCache
                   || plan.getPass(segment, TargetSide).length == plan.getPass(segment, BenchSide).length;
           }));
    plan.isConcatenation
        = target.tokenCount == bench.tokenCount && hasEqualPadding && (target.passCount == 1) != (bench.passCount == 1);
    return plan;
}

} // namespace driftscope::batching
