// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/training/GradientScale.h"

#include "compare/outcomes/OutcomeRanges.h"
#include "compare/outcomes/ParameterOutcomes.h"
#include "compare/outcomes/RunResults.h"
#include "compare/outcomes/ValueComparison.h"
#include "compare/training/RowExclusion.h"
#include "compare/training/UpdateSettings.h"
#include "model/RecordLoss.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>

namespace driftscope {
namespace {

/// A divisor counts micro-batches or labels, so it is at least 2 but for rounding.
constexpr double minGradientDivisor = 1.9;

/// The ratio of target to bench that all losses share or, without a loss, that of the gradient norms. Empty if there
/// is none, or if an output or the weights differ.
std::optional<double> findCommonRatio(const OutcomeTable &table)
{
    std::optional<double> ratio;
    for (const Outcome &outcome : table.outcomes) {
        if (outcome.kind != OutcomeKind::Loss && outcome.kind != OutcomeKind::GradientNorm) {
            if (outcome.agreement == Agreement::Differ)
                return std::nullopt;
            continue;
        }
        ratio = ratio.value_or(outcome.target / outcome.bench);
        if (!(computeRelativeDifference(outcome.target, *ratio * outcome.bench) <= outcome.tolerance))
            return std::nullopt;
    }
    return ratio && *ratio > 0 && std::isfinite(*ratio) ? ratio : std::nullopt;
}

/// @p table without its losses and its gradient norm, and with the target's gradients divided by @p ratio.
OutcomeTable removeRatio(OutcomeTable table, double ratio)
{
    std::erase_if(table.outcomes, [](const Outcome &outcome) {
        return outcome.kind == OutcomeKind::Loss || outcome.kind == OutcomeKind::GradientNorm;
    });
    for (ParameterOutcome &parameter : table.parameters) {
        parameter.targetGradientNorm /= static_cast<float>(std::max(ratio, 1.0));
        parameter.benchGradientNorm *= static_cast<float>(std::min(ratio, 1.0));
        if (!std::isnan(parameter.gradientError))
            parameter.gradientError = static_cast<float>(
                computeRelativeDifference(parameter.targetGradientNorm, parameter.benchGradientNorm));
    }
    return table;
}

bool haveEqualGradientNorms(const OutcomeTable &table, const OutcomeRanges &ranges)
{
    double errorNorm = 0;
    double norm = 0;
    for (const ParameterOutcome &parameter : table.parameters) {
        if (std::isnan(parameter.gradientError))
            continue;
        errorNorm = std::hypot(errorNorm, parameter.targetGradientNorm - parameter.benchGradientNorm);
        norm = std::hypot(norm, parameter.benchGradientNorm);
    }
    return errorNorm <= ranges.gradientNorm * norm && !(computeMedianGradientNormError(table) > ranges.medianGradient);
}

bool accumulatesGradients(const AlignedRun &run)
{
    const RunResults results = findRunResults(run);
    if (results.hasBackwardLosses) {
        return std::ranges::count_if(results.losses,
                                     [&](AlignedValueId row) { return !run.dump.nodes[run.getValue(row).node].isCopy; })
            > 1;
    }
    return std::ranges::any_of(run.dump.nodes, [](const Node &node) {
        return node.direction == Direction::Gradient && node.call > 0 && !node.isCopy;
    });
}

/// The norm of the gradients that the clipping or else the optimizer reads; NaN if neither is recorded.
double getFinalGradientNorm(const RunUpdate &update)
{
    return std::isnan(update.clipping.totalNorm) ? update.optimizer.gradientNorm : update.clipping.totalNorm;
}

/// Whether @p update, which is the target's if @p isTarget, reads gradients that still have their accumulated norm.
bool readsAccumulatedNorm(const RunUpdate &update, const OutcomeTable &table, bool isTarget)
{
    const auto norm = std::ranges::find(table.outcomes, OutcomeKind::GradientNorm, &Outcome::kind);
    return norm != table.outcomes.end()
        && computeRelativeDifference(getFinalGradientNorm(update), isTarget ? norm->target : norm->bench)
        <= norm->tolerance;
}

bool returnsOnlyScalars(const Dump &dump, NodeId node)
{
    for (const ValueId id : dump.nodes[node].values) {
        if (isProduced(dump.values[id].role) && dump.values[id].isTensor() && dump.getShape(id).elementCount != 1)
            return false;
    }
    return true;
}

/// Excludes the differences in the backward passes, in the scalars that they start from, and in the calls between the
/// last of them and the update.
void excludeScaledRows(const Alignment &alignment, const Table<NodeId, UpdatePhase> &phases, EvaluationBuilder &builder)
{
    const TranslatableMessage reason
        = TranslatableMessage::tr("The runs scale this value differently until the gradients are accumulated.");
    const Dump &dump = *alignment.target;
    bool followsBackward = true;
    for (std::size_t end = dump.nodes.size(); end > 0; --end) {
        const NodeId node(end - 1);
        const bool isForward = dump.nodes[node].direction == Direction::Forward;
        followsBackward = followsBackward && isForward;
        if (phases[node] != UpdatePhase::None || (isForward && !followsBackward && !returnsOnlyScalars(dump, node)))
            continue;
        for (const AlignedValueId row : alignment.pairs[alignment.pairOfTarget[node]].rows) {
            const DifferenceKind kind = builder.difference(row).differenceKind;
            const bool isScaled = kind == DifferenceKind::Numeric
                && (!isForward || followsBackward || dump.getShape(alignment.rows[row].target).elementCount == 1);
            if (isScaled || kind == DifferenceKind::Plain)
                markAsNotCompared(builder, row, reason);
        }
    }
}

} // namespace

void excludeGradientScale(const Alignment &alignment, EvaluationBuilder &builder)
{
    Evaluation &evaluation = builder.evaluation();
    const OutcomeTable &table = getOutcomes(evaluation.outcomes);
    const double ratio = findCommonRatio(table).value_or(1);
    const double divisor = std::max(ratio, 1 / ratio);
    if (divisor < minGradientDivisor || !haveWholeSteps(*alignment.target, *alignment.bench))
        return;
    const bool isTargetScaled = ratio > 1;
    const OutcomeRanges &ranges = getOutcomeRanges(table.precision, table.isTrained);
    OutcomeTable rescaled = removeRatio(table, ratio);
    if (!haveEqualGradientNorms(rescaled, ranges) || !haveBackwardPasses(alignment)
        || !accumulatesGradients(isTargetScaled ? AlignedRun::fromTarget(alignment, builder.flow())
                                                : AlignedRun::fromBench(alignment, builder.flow())))
        return;

    const RunUpdate target = readRunUpdate(*alignment.target);
    const RunUpdate bench = readRunUpdate(*alignment.bench);
    const double finalError = computeRelativeDifference(getFinalGradientNorm(target), getFinalGradientNorm(bench));
    if (finalError > ranges.gradientNorm
        || readsAccumulatedNorm(isTargetScaled ? target : bench, table, isTargetScaled))
        return;
    const bool isDivided = !std::isnan(finalError) && areMostCallsPaired(alignment, target.optimizer, bench.optimizer);
    TranslatableMessage scale
        = (isTargetScaled ? TranslatableMessage::tr("The target's accumulated gradients are %1 times the bench's.")
                          : TranslatableMessage::tr("The bench's accumulated gradients are %1 times the target's."))
              .arg(divisor, 4);
    evaluation.diagnostics.push_back(
        {isDivided ? Severity::Info : Severity::Error,
         {},
         (isDivided ? TranslatableMessage::tr("%1 They are divided before the update, so they were compared where the "
                                              "optimizer reads them.")
                    : TranslatableMessage::tr(
                          "%1 That is a fault unless they are divided before the update, where they could not be "
                          "compared. Dump both runs through optimizer.step() at level \"mix\", with the same "
                          "optimizer kernels."))
             .arg(std::move(scale))});
    excludeScaledRows(alignment, target.phases, builder);
    evaluation.outcomes = std::make_shared<const OutcomeTable>(std::move(rescaled));
}

} // namespace driftscope
