// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonPipeline.h"

#include "app/pipeline/ComparisonScheduler.h"
#include "app/pipeline/DumpPairImport.h"
#include "app/pipeline/PeerRanks.h"
#include "app/pipeline/Remeasure.h"
#include "app/pipeline/SavedComparison.h"
#include "compare/alignment/Align.h"
#include "compare/distributed/DumpPairSummaries.h"
#include "compare/distributed/ResultAggregation.h"
#include "compare/distributed/merge/RankAttribution.h"
#include "compare/evaluation/Verdict.h"
#include "compare/metrics/Measure.h"
#include "compare/named/ConcatenatedProjections.h"
#include "compare/named/InterleavedProjections.h"
#include "compare/named/NamedValueComparison.h"
#include "compare/rules/RuleEvaluation.h"
#include "compare/timeseries/TimeSeriesAnalysis.h"
#include "compare/tokens/AlignTokens.h"
#include "compare/tokens/RepeatedPasses.h"
#include "importers/tensors/TensorFiles.h"
#include "importers/tensors/UnslicedTensors.h"
#include "storage/DriftFile.h"

#include <algorithm>
#include <atomic>

namespace driftscope {
namespace {

/// A comparison without measurements and evaluation.
Comparison alignImportedPair(const ImportedPair &imported, const Mapping &mapping, const TensorSource &tensors,
                             const TaskContext &task)
{
    Comparison comparison{.timeSeries = imported.timeSeries, .reportedResults = imported.reportedResults};
    if (comparesNamedValues(*imported.target, imported.bench.get())) {
        comparison.alignment = std::make_shared<const Alignment>(
            alignNamedValues(imported.target, imported.bench, mapping, TensorFiles(), task));
        return comparison;
    }
    Alignment alignment = imported.reportedResults ? alignById(imported.target, imported.bench)
        : imported.timeSeries ? alignByName(imported.target, imported.bench, mapping, task)
                              : alignWithTokens(imported.target, imported.bench, mapping, tensors, task);
    interleaveFusedProjections(alignment, tensors, task);
    reorderConcatenatedProjections(alignment, tensors, task);
    comparison.alignment = std::make_shared<const Alignment>(std::move(alignment));
    return comparison;
}

/// A pass that token alignment repeats is recomputed once, in the dump as it was imported.
std::shared_ptr<const Recomputation> recomputeImportedCalls(const ImportedPair &imported, const Comparison &comparison,
                                                            const TensorSource &tensors, const TaskContext &task,
                                                            const RecomputationPeers &peers)
{
    const Alignment &alignment = *comparison.alignment;
    if (!alignment.tokens)
        return recomputeCalls(alignment, *comparison.measurements, tensors, task, peers);
    const Alignment importedAlignment = align(imported.target, imported.bench, {}, task);
    const auto recomputation = recomputeCalls(importedAlignment, {}, tensors, task, peers);
    return recomputation ? realignRecomputation(transferRecomputation(*recomputation, importedAlignment, alignment),
                                                alignment, *comparison.measurements)
                         : nullptr;
}

bool hasPendingRows(const Measurements &measurements)
{
    return std::ranges::any_of(measurements.rows,
                               [](const TensorMetrics &row) { return row.state == MeasureState::Pending; });
}

} // namespace

ComparisonPipeline::ComparisonPipeline(ComparisonOptions options, const TaskContext &task)
{
    m_plan
        = isDriftFile(options.target) ? loadSavedComparison(options, task) : planComparison(std::move(options), task);
}

ComparisonPipeline ComparisonPipeline::fromPlan(ComparisonPlan plan)
{
    ComparisonPipeline pipeline;
    pipeline.m_plan = std::move(plan);
    return pipeline;
}

ComparisonReportPtr ComparisonPipeline::savedResult() const
{
    const bool isValid = m_plan.stored && findInvalidatedStage(m_plan.stored->options) == InvalidatedStage::None;
    ComparisonReportPtr saved = isValid ? m_plan.stored->report : nullptr;
    if (!saved || saved->vocabulary == m_plan.options.vocabulary)
        return saved;
    auto report = std::make_shared<ComparisonReport>(*saved);
    report->vocabulary = m_plan.options.vocabulary;
    return report;
}

std::vector<DumpSource> ComparisonPipeline::getSources(std::size_t dumpPairIndex) const
{
    std::vector<DumpSource> sources = m_plan.dumpPairs[dumpPairIndex].target;
    sources.insert(sources.end(), m_plan.dumpPairs[dumpPairIndex].bench.begin(),
                   m_plan.dumpPairs[dumpPairIndex].bench.end());
    if (!m_plan.baselines.empty())
        sources.insert(sources.end(), m_plan.baselines[dumpPairIndex].target.begin(),
                       m_plan.baselines[dumpPairIndex].target.end());
    return sources;
}

ComparisonPtr ComparisonPipeline::evaluate(Comparison comparison, const TaskContext &task) const
{
    const RuleSetKind rules = m_plan.options.rules.value_or(selectDefaultRules(comparison));
    std::optional<TimeSeriesAnalysis> analysis;
    if (comparison.timeSeries) {
        const bool usesBaseline = comparison.baseline && isBaselineAccepted(rules, *comparison.baseline);
        analysis
            = analyzeTimeSeries(*comparison.alignment, *comparison.timeSeries,
                                usesBaseline ? comparison.baseline.get() : nullptr, rules == RuleSetKind::Exact, task);
        comparison.alignment = std::make_shared<const Alignment>(sampleTimeSeries(*comparison.alignment, *analysis));
    }
    RuleInput ruleInput{*comparison.alignment, *comparison.measurements,
                        comparison.isPreview ? nullptr : m_plan.tensors.get(), comparison.baseline.get()};
    ruleInput.recomputation = comparison.recomputation.get();
    ruleInput.timeSeries = analysis ? &*analysis : nullptr;
    ruleInput.reportedResults = comparison.reportedResults.get();
    Evaluation evaluation = evaluateRules(rules, ruleInput, m_plan.options.suppressions, task);
    attributeToRanks(ruleInput, evaluation, task);
    comparison.evaluation = std::make_shared<const Evaluation>(std::move(evaluation));
    return std::make_shared<const Comparison>(std::move(comparison));
}

ComparisonPtr ComparisonPipeline::compare(std::size_t dumpPairIndex, const TaskContext &task,
                                          const ComparisonCallback &onPreview) const
{
    if (m_plan.stored)
        return update(m_plan.stored->load(dumpPairIndex, task), m_plan.stored->options, task);
    const ImportedPair imported = importDumpPair(m_plan, dumpPairIndex, task);
    Comparison comparison = alignImportedPair(imported, m_plan.options.mapping, *m_plan.tensors, task);
    if (onPreview) {
        Comparison preview = comparison;
        preview.measurements = std::make_shared<const Measurements>(makePendingMeasurements(*preview.alignment));
        preview.isPreview = true;
        if (hasPendingRows(*preview.measurements))
            onPreview(dumpPairIndex, evaluate(std::move(preview), task));
    }
    comparison.measurements = std::make_shared<const Measurements>(
        measure(*comparison.alignment, *m_plan.tensors, task, m_plan.options.postProcessing));
    comparison.recomputation = recomputeImportedCalls(imported, comparison, UnslicedTensors(*m_plan.tensors), task,
                                                      findPeerDumps(m_plan.dumpPairs, dumpPairIndex, task));
    if (const std::optional<ImportedPair> importedBaseline = importBaseline(m_plan, dumpPairIndex, imported, task)) {
        // The mapping uses the target's names, which a baseline run need not have.
        Comparison baseline = alignImportedPair(*importedBaseline, {}, *m_plan.tensors, task);
        baseline.measurements = std::make_shared<const Measurements>(
            measure(*baseline.alignment, *m_plan.tensors, task, {m_plan.options.postProcessing.cropsPadding}));
        comparison.baseline = evaluate(std::move(baseline), task);
    }
    return evaluate(std::move(comparison), task);
}

ComparisonReport ComparisonPipeline::compareAll(const TaskContext &task, const ComparisonCallback &onCompared,
                                                const ComparisonCallback &onPreview) const
{
    if (const ComparisonReportPtr saved = savedResult(); saved && !onCompared)
        return *saved;
    std::vector<DumpPairSummary> summaries(m_plan.dumpPairs.size());
    std::atomic<std::size_t> unreadableCount = 0;
    scheduleComparisons(m_plan.dumpPairs, task, [&](std::size_t dumpPairIndex, const TaskContext &dumpPairTask) {
        ComparisonPtr comparison;
        try {
            comparison = compare(dumpPairIndex, dumpPairTask, onPreview);
        } catch (const Error &error) {
            summaries[dumpPairIndex] = summarizeError(m_plan.dumpPairs[dumpPairIndex], error);
            ++unreadableCount;
            return;
        }
        summaries[dumpPairIndex] = summarizeComparison(m_plan.dumpPairs[dumpPairIndex], *comparison);
        if (onCompared)
            onCompared(dumpPairIndex, comparison);
    });
    if (unreadableCount == summaries.size() && !m_plan.hasMissingParts) {
        const Diagnostic &first = summaries.front().diagnostics.front();
        throw Error(first.file, first.message);
    }
    return aggregateResults(std::move(summaries));
}

ComparisonPipeline ComparisonPipeline::withRules(std::optional<RuleSetKind> rules) const
{
    ComparisonPipeline changed = *this;
    changed.m_plan.options.rules = rules;
    return changed;
}

ComparisonPipeline ComparisonPipeline::withSuppressions(Suppressions suppressions) const
{
    ComparisonPipeline changed = *this;
    changed.m_plan.options.suppressions = std::move(suppressions);
    return changed;
}

ComparisonPipeline ComparisonPipeline::withMapping(Mapping mapping) const
{
    ComparisonPipeline changed = *this;
    changed.m_plan.options.mapping = std::move(mapping);
    return changed;
}

ComparisonPipeline ComparisonPipeline::withVocabulary(std::shared_ptr<const Vocabulary> vocabulary) const
{
    ComparisonPipeline changed = *this;
    changed.m_plan.options.vocabulary = std::move(vocabulary);
    return changed;
}

InvalidatedStage ComparisonPipeline::findInvalidatedStage(const ComparisonOptions &earlierOptions) const
{
    if (m_plan.options.mapping != earlierOptions.mapping)
        return InvalidatedStage::Alignment;
    if (m_plan.options.rules != earlierOptions.rules)
        return InvalidatedStage::Evaluation;
    return m_plan.options.suppressions != earlierOptions.suppressions ? InvalidatedStage::Suppression
                                                                      : InvalidatedStage::None;
}

ComparisonPtr ComparisonPipeline::update(const ComparisonPtr &earlier, const ComparisonOptions &earlierOptions,
                                         const TaskContext &task) const
{
    const InvalidatedStage stage = findInvalidatedStage(earlierOptions);
    if (stage == InvalidatedStage::None)
        return earlier;
    return stage == InvalidatedStage::Alignment ? realign(*earlier, task) : reevaluate(*earlier, task);
}

ComparisonPtr ComparisonPipeline::reevaluate(const Comparison &earlier, const TaskContext &task) const
{
    if (m_plan.options.rules.value_or(selectDefaultRules(earlier)) != earlier.evaluation->rules)
        return evaluate(earlier, task);
    // Only the suppressions changed. What the tensors showed is kept, even if they are now unreachable.
    const auto evaluation = std::make_shared<Evaluation>(*earlier.evaluation);
    std::ranges::stable_sort(evaluation->findings, std::greater(), &Finding::importance);
    computeVerdict({.alignment = *earlier.alignment,
                    .measurements = *earlier.measurements,
                    .recomputation = earlier.recomputation.get()},
                   m_plan.options.suppressions, *evaluation);
    const auto comparison = std::make_shared<Comparison>(earlier);
    comparison->evaluation = evaluation;
    return comparison;
}

ComparisonPtr ComparisonPipeline::realign(const Comparison &earlier, const TaskContext &task) const
{
    const Alignment &before = *earlier.alignment;
    Comparison comparison = alignImportedPair({restoreImportedDump(before.target),
                                               before.isSingleRun() ? nullptr : restoreImportedDump(before.bench),
                                               earlier.timeSeries, earlier.reportedResults},
                                              m_plan.options.mapping, TensorFiles(), task);
    comparison.measurements
        = std::make_shared<const Measurements>(remeasure(*comparison.alignment, earlier, TensorFiles(), task));
    if (earlier.recomputation)
        comparison.recomputation
            = realignRecomputation(transferRecomputation(*earlier.recomputation, before, *comparison.alignment),
                                   *comparison.alignment, *comparison.measurements);
    comparison.baseline = earlier.baseline;
    return evaluate(std::move(comparison), task);
}

ComparisonReport ComparisonPipeline::reaggregate(const ComparisonReport &earlier, std::size_t dumpPairIndex,
                                                 const Comparison &comparison) const
{
    std::vector<DumpPairSummary> summaries = earlier.dumpPairs;
    summaries[dumpPairIndex] = summarizeComparison(m_plan.dumpPairs[dumpPairIndex], comparison);
    return aggregateResults(std::move(summaries));
}

ComparisonReport ComparisonPipeline::aggregateResults(std::vector<DumpPairSummary> summaries) const
{
    ComparisonReport report = driftscope::aggregateResults(std::move(summaries), m_plan.diagnostics,
                                                           m_plan.options.suppressions, m_plan.hasMissingParts);
    report.vocabulary = m_plan.options.vocabulary;
    return report;
}

} // namespace driftscope
