// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/tokens/AlignTokens.h"

#include "compare/alignment/Align.h"
#include "compare/tokens/LogProbabilities.h"
#include "compare/tokens/TokenRows.h"
#include "model/RecordLoss.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

using namespace batching;

/// With equally many passes, tokens that only one run has are a difference in the data. Otherwise they may be a
/// dropped micro-batch or the continuation of a generation.
bool explainsDifference(const SegmentPlan &plan)
{
    const auto &[target, bench] = plan.batching;
    const std::int64_t unmatchedCount = std::max(target.unmatchedTokenCount, bench.unmatchedTokenCount);
    if (target.passCount == bench.passCount && target.usesCache == bench.usesCache && unmatchedCount > 0)
        return false;
    return !plan.tokens.empty() && unmatchedCount <= std::ssize(plan.tokens);
}

std::optional<SegmentPlan> planSegments(const PerSide<const Dump *> &dumps, const RunPasses &forwardPasses,
                                        const TensorSource &tensors, const TaskContext &task)
{
    PerSide<std::vector<TokenPass>> passes = describeTokenPasses(dumps, forwardPasses);
    for (const Side side : bothSides) {
        if (dumps[side]->mode == DumpMode::Structure || passes[side].empty())
            return std::nullopt;
    }
    const bool hasSameShapes = haveSameShapes(passes[TargetSide], passes[BenchSide]);
    const auto mayMoveTokens
        = [&](const TokenPass &pass) { return pass.hasPadding || (pass.mask && pass.batchSize > 1); };
    if (hasSameShapes && std::ranges::none_of(passes[TargetSide], mayMoveTokens))
        return std::nullopt;
    if (hasTokenIds(*dumps[TargetSide], passes[TargetSide]) && hasTokenIds(*dumps[BenchSide], passes[BenchSide])) {
        try {
            SegmentPlan plan = planFromTokenIds(dumps, passes, tensors, task);
            if ((hasSameShapes && !plan.movesTokens) || !explainsDifference(plan))
                return std::nullopt;
            return plan;
        } catch (const Error &) {
            task.throwIfCancelled(); // The statistics still apply, and measure() reports the unreadable file.
        }
    }
    return hasSameShapes ? std::nullopt : planFromStatistics(dumps, std::move(passes));
}

TranslatableMessage findBatchingLimitation(const SegmentPlan &plan)
{
    const auto &[target, bench] = plan.batching;
    if (std::ranges::any_of(plan.passes, [](const std::vector<TokenPass> &passes) {
            return passes.front().calls.logits && !passes.back().calls.logits;
        }))
        return TranslatableMessage::tr("A dump ends before the logits of its last pass.");
    if (plan.tokens.empty()) {
        // Micro-batches give every token the same context, and their statistics combine exactly.
        if (plan.isConcatenation && !target.usesCache && !bench.usesCache
            && plan.passes[TargetSide].front().length == plan.passes[BenchSide].front().length)
            return {};
        return TranslatableMessage::tr("The runs batch their tokens differently, and statistics cannot compare single "
                                       "tokens. Dump both with the task \"tensor\".");
    }
    if (target.unmatchedTokenCount + bench.unmatchedTokenCount > 0) {
        return TranslatableMessage::tr("%1 of the target's tokens and %2 of the bench's are not in the other run, so "
                                       "they were not compared.")
            .arg(target.unmatchedTokenCount)
            .arg(bench.unmatchedTokenCount);
    }
    const PerSide<std::size_t> lastPasses = {plan.passes[TargetSide].size() - 1, plan.passes[BenchSide].size() - 1};
    if (plan.passes[TargetSide].back().hasBackward && plan.passes[BenchSide].back().hasBackward
        && plan.segments.back().passes != lastPasses) {
        return TranslatableMessage::tr(
            "The last micro-batches have no token in common, so the accumulated gradients were not compared.");
    }
    return {};
}

void describePositions(const SegmentPlan &plan, Diagnostics &diagnostics)
{
    if (!std::ranges::all_of(plan.passes,
                             [](const std::vector<TokenPass> &passes) { return bool(passes.front().positions); }))
        return;
    if (plan.hasShiftedPositions) {
        diagnostics.push_back(
            {Severity::Info,
             {},
             TranslatableMessage::tr("The position ids of a sequence differ by a constant. A rotary embedding cancels "
                                     "that, and a learned one does not.")});
    } else if (plan.positionMismatch) {
        const auto &[index, positionIds] = *plan.positionMismatch;
        diagnostics.push_back(
            {Severity::Warning,
             {},
             TranslatableMessage::tr("Token %1 of sequence %2 has the position id %3, and on the bench %4.")
                 .arg(plan.tokens[index].position)
                 .arg(plan.tokens[index].sequence)
                 .arg(positionIds[TargetSide])
                 .arg(positionIds[BenchSide])});
    }
}

} // namespace

Alignment alignWithTokens(const DumpPtr &target, const DumpPtr &bench, const Mapping &mapping,
                          const TensorSource &tensors, const TaskContext &task)
{
    if (bench && (hasLostOrder(*target) || hasLostOrder(*bench))) {
        // Both the structural alignment and the division into passes depend on the execution order.
        Alignment alignment = alignByName(target, bench, mapping, task);
        alignment.passes = std::make_shared<const RunPasses>();
        return alignment;
    }
    const PerSide<const Dump *> dumps = {target.get(), bench.get()};
    const std::shared_ptr<const RunPasses> passes = findRunPasses(*target, bench.get());
    const std::optional<SegmentPlan> plan = bench ? planSegments(dumps, *passes, tensors, task) : std::nullopt;
    if (!plan) {
        Alignment alignment = align(target, bench, mapping, task);
        alignment.passes = passes;
        return alignment;
    }

    Alignment alignment = align(std::make_shared<const Dump>(repeatPasses(*target, *plan, TargetSide)),
                                std::make_shared<const Dump>(repeatPasses(*bench, *plan, BenchSide)), mapping, task);
    const SegmentIndex index(dumps, *plan);
    restrictRowsToCommonTokens(alignment, *plan, index, tensors, task);
    alignment.tokens = std::make_shared<const TokenAlignment>(
        plan->batching[TargetSide], plan->batching[BenchSide],
        computeLogProbabilities(alignment, *plan, index, tensors, task), findBatchingLimitation(*plan));
    describePositions(*plan, alignment.diagnostics);
    return alignment;
}

} // namespace driftscope
