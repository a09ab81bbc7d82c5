// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/generation/SequenceComparison.h"

#include "compare/generation/TokenMargins.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

namespace driftscope {
namespace {

/// A lookup only copies elements, so other ids show as an error of this many times that of the prompt's lookup.
constexpr double lookupErrorFactor = 4;

/// The statistics error between the outputs of the two lookups, and the unit roundoff of those outputs.
std::pair<double, double> compareLookupOutputs(const GenerationState &state, NodeId targetLookup, NodeId benchLookup)
{
    const auto getOutput = [](const Dump &dump, NodeId lookup) {
        return dump.nodes[lookup].values[dump.nodes[lookup].values.count - 1];
    };
    const ValueId targetId = getOutput(state.target.dump, targetLookup);
    const ValueId benchId = getOutput(state.bench.dump, benchLookup);
    const Value &target = state.target.dump.values[targetId];
    const Value &bench = state.bench.dump.values[benchId];
    const std::int64_t count = state.target.dump.getShape(targetId).elementCount;
    if (count != state.bench.dump.getShape(benchId).elementCount)
        return {unknownNumber, 0};
    return {computeStatisticsDifference(target, bench, count).error,
            std::max(getTraits(target.dtype).unitRoundoff, getTraits(bench.dtype).unitRoundoff)};
}

/// For batches whose ids are unknown. Their extremes, checksums or embeddings can still differ.
bool hasDifferentTokenStatistics(const GenerationState &state, const SequencePair &sequences, std::size_t tokenIndex)
{
    const ValueId targetId = state.target.findTokenTensor(*sequences.target, tokenIndex);
    const ValueId benchId = state.bench.findTokenTensor(*sequences.bench, tokenIndex);
    if (targetId && benchId) {
        const Value &target = state.target.dump.values[targetId];
        const Value &bench = state.bench.dump.values[benchId];
        const bool hasRanges = target.statistic(Statistic::Max) && bench.statistic(Statistic::Max);
        if ((hasRanges && !haveSameRange(target, bench))
            || (target.checksum && bench.checksum && target.dtype == bench.dtype
                && state.target.dump.strings[target.checksum] != state.bench.dump.strings[bench.checksum]))
            return true;
    }
    const auto compareLookups = [&](std::size_t index) {
        return compareLookupOutputs(state, state.target.getStep(*sequences.target, index).pass.lookup,
                                    state.bench.getStep(*sequences.bench, index).pass.lookup);
    };
    if (state.target.getStep(*sequences.target, tokenIndex).feedback == TokenFeedback::None
        || state.bench.getStep(*sequences.bench, tokenIndex).feedback == TokenFeedback::None)
        return false;
    const auto [promptError, roundoff] = compareLookups(0);
    return compareLookups(tokenIndex + 1).first > lookupErrorFactor * std::max(roundoff, promptError);
}

bool isDivergentToken(const GenerationState &state, const SequencePair &sequences, std::size_t tokenIndex)
{
    const std::int64_t targetId = sequences.target->tokens[tokenIndex].id;
    const std::int64_t benchId = sequences.bench->tokens[tokenIndex].id;
    if (targetId != unknownToken && benchId != unknownToken)
        return targetId != benchId;
    return hasDifferentTokenStatistics(state, sequences, tokenIndex);
}

std::vector<GeneratedToken> listTokens(const GeneratingRun &run, const RunSequence *sequence,
                                       const Table<NodeId, AlignedNodeId> &pairOfNode)
{
    std::vector<GeneratedToken> tokens;
    for (std::size_t index = 0; sequence != nullptr && index < sequence->tokens.size(); ++index) {
        const ForwardPass &pass = run.getStep(*sequence, index).pass;
        tokens.push_back({sequence->tokens[index].id,
                          pairOfNode[pass.selection ? pass.selection : run.dump.values[pass.logits].node]});
    }
    return tokens;
}

/// Left padding depends on the batch, so only the ends of the prompts are compared.
bool haveSamePromptEnd(const RunSequence &target, const RunSequence &bench)
{
    const std::size_t length = std::min(target.prompt.size(), bench.prompt.size());
    return length > 0
        && std::ranges::equal(std::span(target.prompt).last(length), std::span(bench.prompt).last(length));
}

/// In order. If the runs generate different numbers of sequences, the prompts must confirm each pair.
std::vector<SequencePair> pairSequences(std::span<const RunSequence> target, std::span<const RunSequence> bench)
{
    std::vector<SequencePair> pairs;
    std::size_t count = 0;
    for (; count < std::min(target.size(), bench.size()); ++count) {
        if (target[count].batchSize != bench[count].batchSize
            || (target.size() != bench.size() && !haveSamePromptEnd(target[count], bench[count])))
            break;
        pairs.push_back({&target[count], &bench[count]});
    }
    for (const RunSequence &sequence : target.subspan(count))
        pairs.push_back({&sequence, nullptr});
    for (const RunSequence &sequence : bench.subspan(count))
        pairs.push_back({nullptr, &sequence});
    return pairs;
}

} // namespace

void alignSteps(GenerationState &state)
{
    const Alignment &alignment = state.ruleInput.alignment;
    const bool usesTarget = !state.target.loops.empty();
    const std::vector<GenerationLoop> &loops = usesTarget ? state.target.loops : state.bench.loops;
    const Table<NodeId, AlignedNodeId> &pairOfNode = usesTarget ? alignment.pairOfTarget : alignment.pairOfBench;
    const bool hasBenchLoops = usesTarget && state.bench.loops.size() == loops.size();
    std::vector<GenerationStep> &steps = state.generation.steps;
    state.generation.parent = loops.front().parent ? pairOfNode[loops.front().parent] : AlignedNodeId();
    std::uint32_t first = 0;
    for (std::size_t loopIndex = 0; loopIndex < loops.size(); ++loopIndex) {
        const GenerationLoop &loop = loops[loopIndex];
        std::vector<AlignedNodeId> lastPairs;
        lastPairs.reserve(loop.steps.size());
        for (const LoopStep &step : loop.steps)
            lastPairs.push_back(pairOfNode[step.lastCall]);
        AlignedNodeId loopEnd = pairOfNode[loop.nodes[loop.nodes.count - 1]];
        if (hasBenchLoops) {
            const GenerationLoop &benchLoop = state.bench.loops[loopIndex];
            for (std::size_t index = loop.steps.size(); index < benchLoop.steps.size(); ++index)
                lastPairs.push_back(alignment.pairOfBench[benchLoop.steps[index].lastCall]);
            loopEnd = std::max(loopEnd, alignment.pairOfBench[benchLoop.nodes[benchLoop.nodes.count - 1]]);
        }
        lastPairs.back() = std::max(lastPairs.back(), loopEnd);
        if (loop.nodes.first > 0)
            first = std::max(first, pairOfNode[NodeId(loop.nodes.first - 1)].index() + 1);
        state.loops.push_back({steps.size(), lastPairs.size()});
        for (std::size_t index = 0; index < lastPairs.size(); ++index) {
            const std::uint32_t end = std::max(first, lastPairs[index].index() + 1);
            steps.push_back({static_cast<std::uint32_t>(index), {first, end - first}});
            first = end;
        }
    }
}

void compareSequences(GenerationState &state, const TaskContext &task)
{
    const Alignment &alignment = state.ruleInput.alignment;
    state.sequencePairs = pairSequences(state.target.sequences, state.bench.sequences);
    for (const SequencePair &sequences : state.sequencePairs) {
        const RunSequence &primary = sequences.target != nullptr ? *sequences.target : *sequences.bench;
        GeneratedSequence result{primary.batchSize, primary.prompt,
                                 listTokens(state.target, sequences.target, alignment.pairOfTarget),
                                 listTokens(state.bench, sequences.bench, alignment.pairOfBench)};
        const std::size_t count = std::min(result.targetTokens.size(), result.benchTokens.size());
        for (std::size_t index = 0; index < count && !result.divergence; ++index) {
            task.throwIfCancelled();
            result.logitErrors.push_back(static_cast<float>(computeScoreError(
                pairScoreRows(readScoreRow(state.target, *sequences.target, index, &ForwardPass::logits),
                              readScoreRow(state.bench, *sequences.bench, index, &ForwardPass::logits)))));
            if (isDivergentToken(state, sequences, index))
                result.divergence = TokenDivergence{.tokenIndex = static_cast<std::uint32_t>(index)};
        }
        state.generation.sequences.push_back(std::move(result));
    }
}

bool endsEarlyInOneRun(const GeneratedSequence &result)
{
    return !result.divergence && !result.logitErrors.empty() && result.targetTokens.size() != result.benchTokens.size();
}

bool isChangedAfterSelection(const SequencePair &sequences, std::size_t tokenIndex)
{
    const std::int64_t selectedId = sequences.target->tokens[tokenIndex].selectedId;
    return selectedId != unknownToken && selectedId == sequences.bench->tokens[tokenIndex].selectedId;
}

} // namespace driftscope
