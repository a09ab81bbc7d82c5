// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/training/UpdateFindings.h"

#include "base/Parallel.h"
#include "compare/outcomes/OutcomeRanges.h"
#include "compare/outcomes/RunResults.h"
#include "compare/outcomes/ValueComparison.h"
#include "compare/training/FindingInsertion.h"
#include "compare/training/UpdateSettings.h"
#include "model/RowMetrics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

namespace driftscope {
namespace {

constexpr int hyperparameterDigits = 6;

/// Without stacks, a dump at level L1 does not show which of its calls clip the gradients. If most clipping calls of
/// @p other have a counterpart without a stack in @p own, those counterparts do.
void inferClippingCalls(const AlignedRun &own, RunUpdate &update, const AlignedRun &other, const RunUpdate &otherUpdate)
{
    if (update.clipping.thresholdCall || !otherUpdate.clipping.thresholdCall)
        return;
    std::vector<NodeId> counterparts;
    std::size_t callCount = 0;
    for (const NodeId node : other.dump.nodes.ids()) {
        if (otherUpdate.phases[node] != UpdatePhase::Clipping || !other.dump.nodes[node].hasRecord)
            continue;
        ++callCount;
        const AlignedNode &pair = own.alignment.pairs[other.pairOfNode[node]];
        const NodeId counterpart = own.valueField == &AlignedValue::target ? pair.target : pair.bench;
        if (counterpart
            && (update.phases[counterpart] == UpdatePhase::Clipping
                || (update.phases[counterpart] == UpdatePhase::None && !own.dump.nodes[counterpart].stack)))
            counterparts.push_back(counterpart);
    }
    if (2 * counterparts.size() <= callCount)
        return;
    for (const NodeId node : counterparts)
        update.phases[node] = UpdatePhase::Clipping;
    update.clipping = readClippingSettings(own.dump, update.phases);
}

/// The value of @p name that applies to the most elements more in @p own than in @p other; null if none does. If the
/// runs update different numbers of elements, only a value that @p other never uses counts.
const Hyperparameter *findSurplusValue(const OptimizerSettings &own, const OptimizerSettings &other,
                                       std::string_view name)
{
    const Hyperparameter *best = nullptr;
    std::int64_t maxSurplus = 0;
    for (const Hyperparameter &candidate : own.hyperparameters) {
        if (candidate.name != name)
            continue;
        std::int64_t surplus = candidate.elementCount;
        for (const Hyperparameter &counterpart : other.hyperparameters) {
            if (counterpart.name == name && areEqualHyperparameters(candidate.value, counterpart.value))
                surplus -= own.elementCount == other.elementCount ? counterpart.elementCount : surplus;
        }
        if (surplus > maxSurplus) {
            maxSurplus = surplus;
            best = &candidate;
        }
    }
    return best;
}

class UpdateChecker
{
public:
    UpdateChecker(const Alignment &alignment, EvaluationBuilder &builder)
        : m_alignment(alignment)
        , m_builder(builder)
    {
        parallelInvoke(
            {[&] { m_target = readRunUpdate(*alignment.target); }, [&] { m_bench = readRunUpdate(*alignment.bench); }});
        const AlignedRun target = AlignedRun::fromTarget(alignment, builder.flow());
        const AlignedRun bench = AlignedRun::fromBench(alignment, builder.flow());
        inferClippingCalls(target, m_target, bench, m_bench);
        inferClippingCalls(bench, m_bench, target, m_target);
    }

    void checkClipping()
    {
        const ClippingSettings &target = m_target.clipping;
        const ClippingSettings &bench = m_bench.clipping;
        if (target.thresholdCall && bench.thresholdCall && !areEqualHyperparameters(target.maxNorm, bench.maxNorm)) {
            reportHyperparameter("clip_grad_norm_", {"max_norm", target.maxNorm, target.thresholdCall},
                                 {"max_norm", bench.maxNorm, bench.thresholdCall}, UpdatePhase::Clipping);
        } else if (target.thresholdCall && !bench.firstCall) {
            reportOneSidedClipping(target, m_alignment.pairOfTarget[target.thresholdCall], true);
        } else if (bench.thresholdCall && !target.firstCall) {
            reportOneSidedClipping(bench, m_alignment.pairOfBench[bench.thresholdCall], false);
        }
    }

    void checkOptimizer()
    {
        const OptimizerSettings &target = m_target.optimizer;
        const OptimizerSettings &bench = m_bench.optimizer;
        if (target.calls.empty() || bench.calls.empty())
            return;
        if (target.algorithm.empty() || bench.algorithm.empty())
            return checkCallsArePaired();
        const bool decaysWeights = hasWeightDecay(target) && hasWeightDecay(bench);
        if (target.algorithm != bench.algorithm
            && (decaysWeights || target.algorithm == "SGD" || bench.algorithm == "SGD"))
            return reportAlgorithm();
        constexpr std::array<std::string_view, 7> names
            = {"lr", "weight_decay", "beta1", "beta2", "eps", "momentum", "dampening"};
        for (const std::string_view name : names) {
            const Hyperparameter *targetValue = findSurplusValue(target, bench, name);
            const Hyperparameter *benchValue = findSurplusValue(bench, target, name);
            if (targetValue && benchValue)
                reportHyperparameter(std::max(target.algorithm, bench.algorithm), *targetValue, *benchValue,
                                     UpdatePhase::Optimizer);
        }
        if (m_builder.evaluation().findings.empty() && getTable().getAgreement() != Agreement::Differ
            && compareReceivedGradients() == Agreement::Differ)
            reportReceivedGradients();
    }

private:
    const OutcomeTable &getTable() const { return getOutcomes(m_builder.evaluation().outcomes); }

    static bool hasWeightDecay(const OptimizerSettings &settings)
    {
        return std::ranges::any_of(settings.hyperparameters, [](const Hyperparameter &hyperparameter) {
            return hyperparameter.name == "weight_decay" && hyperparameter.value != 0;
        });
    }

    double computeReceivedGradientError() const
    {
        return computeRelativeDifference(m_target.optimizer.gradientNorm, m_bench.optimizer.gradientNorm);
    }

    Agreement compareReceivedGradients() const
    {
        const double error = computeReceivedGradientError();
        if (std::isnan(error) || m_target.optimizer.elementCount != m_bench.optimizer.elementCount)
            return Agreement::Unknown;
        const double tolerance = getOutcomeRanges(getTable().precision, getTable().isTrained).gradientNorm;
        return error > tolerance ? Agreement::Differ : Agreement::Agree;
    }

    /// Inserts a finding that replaces those about the arguments and operands of the calls from @p phase on.
    void report(Finding finding, UpdatePhase phase)
    {
        insertFinding(m_builder, std::move(finding), [&](const Finding &other) {
            constexpr std::array symptoms = {FindingKind::Argument, FindingKind::OneSidedOperator,
                                             FindingKind::InputData, FindingKind::ChangedBetween};
            if (!other.pair || !std::ranges::contains(symptoms, other.kind))
                return false;
            const AlignedNode &pair = m_alignment.pairs[other.pair];
            return (pair.target ? m_target.phases[pair.target] : m_bench.phases[pair.bench]) >= phase;
        });
    }

    Finding startFinding(FindingKind kind, NodeId target, NodeId bench, std::string_view subject) const
    {
        Finding finding = m_builder.startFinding(kind, m_alignment.pairOfTarget[target]);
        finding.benchNode = m_alignment.bench->getName(bench);
        finding.benchSource = m_builder.startFinding(kind, m_alignment.pairOfBench[bench]).benchSource;
        finding.key = std::string(getKeyword(kind)).append(" ").append(subject);
        return finding;
    }

    /// The differing scalar argument of @p pair that is @p value, or else the first, which is derived from it.
    AlignedValueId findHyperparameterRow(AlignedNodeId pair, double value) const
    {
        AlignedValueId first;
        for (const AlignedValueId row : m_alignment.pairs[pair].rows) {
            if (m_alignment.getPrimaryValue(row).isTensor())
                continue;
            const std::optional<StatisticPair> numbers = getStatisticPair(m_alignment, row, Statistic::Max);
            if (!numbers || numbers->isEqual())
                continue;
            if (numbers->target == value)
                return row;
            first = first ? first : row;
        }
        return first;
    }

    void reportHyperparameter(std::string_view function, const Hyperparameter &target, const Hyperparameter &bench,
                              UpdatePhase phase)
    {
        Finding finding = startFinding(FindingKind::Hyperparameter, target.node, bench.node, target.name);
        finding.row = findHyperparameterRow(finding.pair, target.value);
        if (finding.row) // Drops the diagnosis's note that the argument has no visible effect.
            m_builder.evaluation().rows[finding.row] = {.error = std::numeric_limits<float>::infinity()};
        finding.summary = TranslatableMessage::tr("%1 %2: %3, bench %4.")
                              .arg(function)
                              .arg(target.name)
                              .arg(target.value, hyperparameterDigits)
                              .arg(bench.value, hyperparameterDigits);
        // A decay rate acts through its distance from 1.
        const double offset = target.name.starts_with("beta") || target.name == "momentum" ? 1 : 0;
        finding.error = computeRelativeDifference(target.value - offset, bench.value - offset);
        if (phase == UpdatePhase::Optimizer
            && (target.elementCount < m_target.optimizer.elementCount
                || bench.elementCount < m_bench.optimizer.elementCount)) {
            finding.evidence.push_back(
                TranslatableMessage::tr("The parameter groups differ: the target's value applies to %1 of %2 "
                                        "%{element|elements}, the bench's to %3 of %4.")
                    .arg(target.elementCount)
                    .arg(m_target.optimizer.elementCount)
                    .arg(bench.elementCount)
                    .arg(m_bench.optimizer.elementCount));
        }
        finding.advice = target.name == "lr"
            ? TranslatableMessage::tr("Compare the learning rate, its schedule and the warm-up steps.")
            : TranslatableMessage::tr("Pass the same %1 in both runs; the default may differ.").arg(target.name);
        report(std::move(finding), phase);
    }

    void reportAlgorithm()
    {
        Finding finding = startFinding(FindingKind::Hyperparameter, m_target.optimizer.hyperparameters.at(0).node,
                                       m_bench.optimizer.hyperparameters.at(0).node, "optimizer");
        finding.summary = TranslatableMessage::tr("Optimizer: %1, bench %2.")
                              .arg(m_target.optimizer.algorithm)
                              .arg(m_bench.optimizer.algorithm);
        finding.advice = TranslatableMessage::tr("Use the same optimizer class in both runs.");
        finding.error = 1;
        report(std::move(finding), UpdatePhase::Optimizer);
    }

    void reportReceivedGradients()
    {
        Finding finding = startFinding(FindingKind::WeightUpdate, m_target.optimizer.calls.front(),
                                       m_bench.optimizer.calls.front(), "gradients");
        finding.summary = TranslatableMessage::tr("The gradients that reach the optimizer have the norm %1, bench %2.")
                              .arg(m_target.optimizer.gradientNorm, 4)
                              .arg(m_bench.optimizer.gradientNorm, 4);
        finding.advice = TranslatableMessage::tr(
            "Compare how the gradients are averaged, unscaled and clipped between backward() and optimizer.step().");
        finding.error = computeReceivedGradientError();
        insertFinding(m_builder, std::move(finding));
    }

    void reportOneSidedClipping(const ClippingSettings &clipping, AlignedNodeId pair, bool isTarget)
    {
        TranslatableMessage summary
            = (isTarget
                   ? TranslatableMessage::tr("Only the target clips its gradients: the norm is %1 and max_norm is %2.")
                   : TranslatableMessage::tr("Only the bench clips its gradients: the norm is %1 and max_norm is %2."))
                  .arg(clipping.totalNorm)
                  .arg(clipping.maxNorm);
        // The other run may clip with code that the collector does not record.
        const bool isClippedAlike = computeReceivedGradientError() < (1 - clipping.maxNorm / clipping.totalNorm) / 4;
        if (!(clipping.totalNorm > clipping.maxNorm) || isClippedAlike) {
            m_builder.evaluation().diagnostics.push_back(
                {Severity::Info,
                 {},
                 TranslatableMessage::tr("%1 This has no effect on the update.").arg(std::move(summary))});
            return;
        }
        Finding finding = m_builder.startFinding(FindingKind::GradientClipping, pair);
        finding.key = std::string(getKeyword(finding.kind)).append(isTarget ? " target" : " bench");
        finding.summary = std::move(summary);
        finding.error = 1 - clipping.maxNorm / clipping.totalNorm;
        finding.isLowConfidence = (isTarget ? m_bench : m_target).optimizer.calls.empty();
        finding.advice = finding.isLowConfidence
            ? TranslatableMessage::tr("Clip in both runs or in neither, and before the collector's stop() in both.")
            : TranslatableMessage::tr("Clip in both runs or in neither.");
        report(std::move(finding), UpdatePhase::Clipping);
    }

    void checkCallsArePaired()
    {
        if (areMostCallsPaired(m_alignment, m_target.optimizer, m_bench.optimizer))
            return;
        auto table = std::make_shared<OutcomeTable>(getTable());
        table->hasUncomparedOptimizer = true;
        m_builder.evaluation().outcomes = std::move(table);
    }

    const Alignment &m_alignment;
    EvaluationBuilder &m_builder;
    RunUpdate m_target;
    RunUpdate m_bench;
};

} // namespace

void addUpdateFindings(const Alignment &alignment, EvaluationBuilder &builder)
{
    UpdateChecker checker(alignment, builder);
    checker.checkClipping();
    checker.checkOptimizer();
}

} // namespace driftscope
