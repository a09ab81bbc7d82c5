// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/rules/ThresholdRules.h"
#include "compare/rules/thresholds/ClassicAdvisor.h"
#include "compare/rules/thresholds/NodeCheck.h"
#include "compare/rules/thresholds/ViolationFindings.h"
#include "model/RowMetrics.h"

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

constexpr double noMetric = std::numeric_limits<double>::quiet_NaN();

/// What the highlighting reads of one row. NaN stands for "not a number here" and satisfies no rule.
struct ClassicMetrics
{
    double maxError = noMetric; ///< MaxAbsErr, or the size of Max diff.
    double maxRelativeError = noMetric; ///< From statistics.
    double thousandthRatio = noMetric;
    double cosine = noMetric;
};

ClassicMetrics computeClassicMetrics(const NodeCheck &node, AlignedValueId row, bool usesElements)
{
    if (!usesElements) {
        const std::optional<StatisticPair> maxima = getStatisticPair(node.alignment, row, Statistic::Max);
        if (!maxima || node.target(row).forms[0] == NumberForm::Boolean || !std::isfinite(maxima->difference()))
            return {};
        return {std::abs(maxima->difference()), maxima->bench == 0 ? noMetric : maxima->relativeError()};
    }
    const TensorMetrics &metrics = node.measurements.of(row);
    const auto read = [&](TensorMetric which) { return computeTensorMetric(metrics, which).value_or(noMetric); };
    if (metrics.elementCount <= 1)
        return {read(TensorMetric::MaxAbsoluteError)};
    return {read(TensorMetric::MaxAbsoluteError), noMetric, read(TensorMetric::OneThousandthRatio),
            read(TensorMetric::Cosine)};
}

/// msprobe tries every input against every output. Only the best input can decide, so one pass suffices.
ClassicMetrics findBestInput(const NodeCheck &node, bool usesElements)
{
    ClassicMetrics best;
    for (const AlignedValueId row : node.inputs) {
        const ClassicMetrics input = computeClassicMetrics(node, row, usesElements);
        best = {std::fmin(best.maxError, input.maxError), std::fmin(best.maxRelativeError, input.maxRelativeError),
                std::fmax(best.thousandthRatio, input.thousandthRatio), std::fmax(best.cosine, input.cosine)};
    }
    return best;
}

void highlightOutput(NodeCheck &node, AlignedValueId row, const ClassicMetrics &in, const ClassicMetrics &out)
{
    if (std::isnan(in.maxError))
        return;
    if (in.thousandthRatio > 0.9 && out.thousandthRatio < 0.6)
        node.report(Threshold::ThousandthCollapse, row, in.thousandthRatio, out.thousandthRatio);
    else if (in.thousandthRatio - out.thousandthRatio > 0.1)
        node.report(Threshold::ThousandthDrop, row, in.thousandthRatio, out.thousandthRatio);
    if (in.cosine - out.cosine > 0.1)
        node.report(Threshold::CosineDrop, row, in.cosine, out.cosine);
    if (out.maxError >= 10 * std::max(in.maxError, 1.0))
        node.report(Threshold::MagnitudeGrowth, row, in.maxError, out.maxError);
    if (out.maxRelativeError > 0.5)
        node.report(Threshold::MaxOverHalf, row, {}, out.maxRelativeError);
    else if (out.maxRelativeError > 0.1 && in.maxRelativeError < 0.01)
        node.report(Threshold::MaxGrowth, row, in.maxRelativeError, out.maxRelativeError);
}

void highlightRow(NodeCheck &node, AlignedValueId row, const ClassicMetrics &metrics)
{
    // An infinity that the bench has too, as in an attention mask, is no fault of the target.
    const bool holdsNan = node.target(row).isTensor() && std::isnan(node.target(row).getStatistic(Statistic::Max));
    if (holdsNan || node.builder.difference(row).differenceKind == DifferenceKind::NonFinite
        || (holdsNonFinite(node.target(row)) && !holdsNonFinite(node.bench(row))))
        node.report(Threshold::NonFinite, row);
    if (metrics.maxError > 1e10)
        node.report(Threshold::HugeError, row, {}, metrics.maxError);
    if (!isRequiresGradConsistent(node.alignment, row))
        node.report(Threshold::ClassicRequiresGrad, row);
}

void checkAccuracy(NodeCheck &node, AlignedValueId row)
{
    const Accuracy accuracy = computeClassicAccuracy(node.alignment, node.measurements, row);
    if (accuracy == Accuracy::ShapeMismatch)
        node.report(Threshold::Shape, row);
    else if (accuracy == Accuracy::Missed)
        node.report(node.alignment.mode() == DumpMode::Checksum ? Threshold::Checksum : Threshold::AccuracyMissed, row);
    else if (accuracy == Accuracy::Unknown && node.builder.difference(row).differenceKind == DifferenceKind::Plain)
        node.builder.flag(row, Status::NotCompared,
                          TranslatableMessage::tr("The values differ, but no classic rule applies to them."));
}

void checkByClassic(NodeCheck &node)
{
    const bool usesElements = node.hasMeasuredOutput();
    const ClassicMetrics bestInput = findBestInput(node, usesElements);
    for (const std::vector<AlignedValueId> *rows : {&node.inputs, &node.outputs}) {
        for (const AlignedValueId row : *rows) {
            checkAccuracy(node, row);
            if (node.alignment.mode() == DumpMode::Checksum)
                continue;
            const ClassicMetrics metrics = computeClassicMetrics(node, row, usesElements);
            highlightRow(node, row, metrics);
            if (rows == &node.outputs)
                highlightOutput(node, row, bestInput, metrics);
        }
    }
}

class ClassicRuleSet final : public RuleSet
{
public:
    void evaluateRules(const RuleInput &ruleInput, EvaluationBuilder &builder, const TaskContext &task) const override
    {
        const std::vector<ThresholdViolation> violations = checkNodes(ruleInput, builder, task, checkByClassic);
        if (std::optional<Finding> advised = adviseAsClassic(ruleInput, builder))
            builder.evaluation().findings.push_back(std::move(*advised));
        addViolationFindings(ruleInput, builder, violations);
    }
};

} // namespace

const RuleSet &getMsprobeClassicRules()
{
    static const ClassicRuleSet rules;
    return rules;
}

} // namespace driftscope
