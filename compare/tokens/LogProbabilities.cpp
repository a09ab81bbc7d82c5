// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/tokens/LogProbabilities.h"

#include "base/Parallel.h"
#include "compare/metrics/ValueReader.h"
#include "compare/tokens/TokenSelection.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>

namespace driftscope::batching {
namespace {

constexpr std::int64_t maxVocabularySize = std::int64_t{1} << 24;

double computeLogSoftmax(std::span<const double> logits, std::size_t index)
{
    const double max = std::ranges::max(logits);
    double sum = 0;
    for (const double logit : logits)
        sum += std::exp(logit - max);
    return logits[index] - max - std::log(sum);
}

/// Throws Error.
void readLogProbabilities(const TokenSelector &selector, const Segment &segment, const PerSide<ValueId> &logits,
                          AlignedNodeId pair, std::vector<AlignedToken> &tokens, const TaskContext &task)
{
    const std::optional<TokenSelection> selection = selector.selectTokens(segment, logits, true);
    if (!selection || selection->readsContext() || selection->gathers[TargetSide].blocks != 1)
        return;
    const std::int64_t width = selection->gathers[TargetSide].runs.back();
    const std::vector<std::size_t> indices = selection->listTokens(segment);
    const PerSide<std::unique_ptr<TensorReader>> readers
        = {selector.openSelection(*selection, TargetSide), selector.openSelection(*selection, BenchSide)};
    parallelFor(width > maxVocabularySize ? 0 : indices.size(), [&](std::size_t index) {
        task.throwIfCancelled();
        AlignedToken &token = tokens[indices[index]];
        token.pair = pair;
        if (token.nextId < 0 || token.nextId >= width)
            return;
        std::vector<double> row(static_cast<std::size_t>(width));
        const auto readLogProbability = [&](Side side) {
            readAsDoubles(*readers[side], static_cast<std::int64_t>(index) * width, row);
            return computeLogSoftmax(row, static_cast<std::size_t>(token.nextId));
        };
        token.targetLogProbability = readLogProbability(TargetSide);
        token.benchLogProbability = readLogProbability(BenchSide);
    });
}

} // namespace

std::vector<AlignedToken> computeLogProbabilities(const Alignment &alignment, const SegmentPlan &plan,
                                                  const SegmentIndex &index, const TensorSource &tensors,
                                                  const TaskContext &task)
{
    std::vector<AlignedToken> tokens = plan.tokens;
    const Dump &target = *alignment.target;
    // The call that produces the target's logits, or the last paired call before it.
    std::vector<AlignedNodeId> pairOfSegment(plan.segments.size());
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        const Segment *segment = index.findSegment(alignment, pair);
        const ValueId logits = segment ? plan.getPass(*segment, TargetSide).calls.logits : ValueId();
        if (logits
            && getImportedNode(target, alignment.pairs[pair].target)
                <= getImportedNode(target, target.values[logits].node))
            pairOfSegment[static_cast<std::size_t>(segment - plan.segments.data())] = pair;
    }
    const TokenSelector selector({&target, alignment.bench.get()}, plan, tensors, task);
    parallelFor(plan.segments.size(), [&](std::size_t segmentIndex) {
        const Segment &segment = plan.segments[segmentIndex];
        const PerSide<ValueId> logits
            = {plan.getPass(segment, TargetSide).calls.logits, plan.getPass(segment, BenchSide).calls.logits};
        try {
            if (hasElements(target, logits[TargetSide]) && hasElements(*alignment.bench, logits[BenchSide]))
                readLogProbabilities(selector, segment, logits, pairOfSegment[segmentIndex], tokens, task);
        } catch (const Error &) {
            return; // measure() reports the unreadable file.
        }
    });
    return tokens;
}

} // namespace driftscope::batching
