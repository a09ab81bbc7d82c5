// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/rules/RuleEvaluation.h"

#include "compare/diagnosis/DiagnosingRules.h"
#include "compare/diagnosis/SingleRun.h"
#include "compare/diagnosis/StructureRules.h"
#include "compare/evaluation/EvaluationBuilder.h"
#include "compare/generation/GenerationAnalysis.h"
#include "compare/named/NamedValueComparison.h"
#include "compare/outcomes/OutcomeComparison.h"
#include "compare/rules/ThresholdRules.h"
#include "compare/rules/thresholds/OfflineAdvisor.h"
#include "compare/timeseries/TrendRules.h"
#include "compare/tokens/BatchingAdvice.h"
#include "compare/training/GradientScale.h"
#include "compare/training/IncompleteSteps.h"
#include "compare/training/TrainingFindings.h"

#include <algorithm>

namespace driftscope {
namespace {

const RuleSet &selectRuleSet(RuleSetKind rules, const RuleInput &ruleInput)
{
    const Alignment &alignment = ruleInput.alignment;
    if (ruleInput.timeSeries)
        return getTrendRules();
    if (ruleInput.reportedResults)
        return getOfflineAdvisor();
    if (const RuleSet *namedValueRules = findNamedValueRules(rules, alignment))
        return *namedValueRules;
    // Thresholds need two sides and values; overflow in one run and changes of structure are evaluated alike by all.
    if (alignment.isSingleRun())
        return singleRunRules();
    if (alignment.mode() == DumpMode::Structure)
        return structureRules();
    if (rules == RuleSetKind::Msprobe)
        return getMsprobeRules();
    return rules == RuleSetKind::MsprobeClassic ? getMsprobeClassicRules() : diagnosingRules();
}

/// A noise run may be noisier than the model expects, but a fault of its own would excuse the same in the target.
const Finding *findBaselineFault(const Comparison &baseline)
{
    constexpr double maxNoise = 0.05;
    const auto fault = std::ranges::find_if(baseline.evaluation->findings, [&](const Finding &finding) {
        using enum FindingKind;
        if (baseline.timeSeries) // Training with another seed is far apart, and healthy.
            return finding.kind == Overflow || finding.kind == Spike || finding.kind == Growth;
        return finding.kind == Argument || finding.kind == Hyperparameter
            || (finding.error > maxNoise && finding.kind != IndexMismatch);
    });
    return fault == baseline.evaluation->findings.end() ? nullptr : &*fault;
}

/// Says what became of the noise run, and takes it out of @p evidence if it is not healthy.
Diagnostic validateBaselineRun(RuleInput &ruleInput)
{
    const Comparison &baseline = *ruleInput.baseline;
    const std::string &file = baseline.target().sources.front().file;
    if (const Finding *fault = findBaselineFault(baseline)) {
        ruleInput.baseline = nullptr;
        return {Severity::Warning, file,
                TranslatableMessage::tr("The baseline run contains a fault, so the rounding error is estimated. %1")
                    .arg(fault->summary)};
    }
    if (!baseline.evaluation->inconclusiveReason.empty())
        return {Severity::Warning, file,
                TranslatableMessage::tr(
                    "The baseline run has low coverage, so the remaining rounding error is estimated.")};
    return {Severity::Info,
            {},
            TranslatableMessage::tr(
                "The baseline run sets the rounding tolerance: an error that it shares is not reported.")};
}

} // namespace

bool isBaselineAccepted(RuleSetKind rules, const Comparison &baseline)
{
    return rules != RuleSetKind::Rounding || !findBaselineFault(baseline);
}

RuleSetKind selectDefaultRules(const Comparison &comparison)
{
    const Alignment &alignment = *comparison.alignment;
    if (comparison.reportedResults)
        return RuleSetKind::Msprobe;
    const bool hasChecksums
        = alignment.target->mode == DumpMode::Checksum && alignment.bench->mode == DumpMode::Checksum;
    return hasChecksums ? RuleSetKind::Exact : RuleSetKind::Rounding;
}

Evaluation evaluateRules(RuleSetKind rules, const RuleInput &given, const Suppressions &suppressions,
                         const TaskContext &task)
{
    task.report(Stage::Evaluate, 0, 1);
    RuleInput ruleInput = given;
    EvaluationBuilder builder(rules, ruleInput, task);
    if (ruleInput.baseline && rules == RuleSetKind::Rounding)
        builder.evaluation().diagnostics.push_back(validateBaselineRun(ruleInput));
    if (!ruleInput.timeSeries && !ruleInput.reportedResults) {
        builder.evaluation().outcomes
            = compareOutcomes({ruleInput.alignment, ruleInput.measurements, builder.flow(), builder.getDifferences(),
                               ruleInput.tensors, task},
                              ruleInput.baseline ? ruleInput.baseline->evaluation->outcomes.get() : nullptr);
    }
    const bool diagnosesCalls = rules == RuleSetKind::Rounding && builder.evaluation().outcomes;
    if (diagnosesCalls) {
        excludeValuesOfLostPasses(ruleInput.alignment, builder);
        excludeGradientScale(ruleInput.alignment, builder);
    }
    GenerationAnalysis generation(ruleInput, builder, task);
    selectRuleSet(rules, ruleInput).evaluateRules(ruleInput, builder, task);
    if (diagnosesCalls)
        removeOrderDependentFindings(ruleInput.alignment, builder.evaluation());
    if (rules < RuleSetKind::Msprobe)
        addTrainingFindings(ruleInput, builder);
    addBatchingAdvice(ruleInput.alignment, builder.evaluation().findings);
    std::move(generation).finish();
    task.throwIfCancelled();
    return std::move(builder).finish(suppressions);
}

} // namespace driftscope
