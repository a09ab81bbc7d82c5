// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonPlan.h"

namespace driftscope {

/// The first stage whose result a change of options invalidates. Later enumerators include the earlier ones.
enum class InvalidatedStage : std::uint8_t { None, Suppression, Evaluation, Alignment };

/// Runs the stages for the dump pairs of a plan, in both programs. Immutable, so any thread may use it. Methods throw
/// Error or CancelledError.
class ComparisonPipeline
{
public:
    using ComparisonCallback = std::function<void(std::size_t dumpPairIndex, const ComparisonPtr &)>;

    /// With the plan of planComparison(), or of loadSavedComparison() if the target is a .drift file.
    explicit ComparisonPipeline(ComparisonOptions options, const TaskContext &task = {});
    static ComparisonPipeline fromPlan(ComparisonPlan plan);

    const ComparisonPlan &plan() const { return m_plan; }
    const ComparisonOptions &options() const { return m_plan.options; }
    const std::vector<DumpPair> &dumpPairs() const { return m_plan.dumpPairs; }
    const Diagnostics &diagnostics() const { return m_plan.diagnostics; }
    const std::shared_ptr<const TensorSource> &tensors() const { return m_plan.tensors; }
    /// Every dump that the comparison of one dump pair reads.
    std::vector<DumpSource> getSources(std::size_t dumpPairIndex) const;
    /// The report of a .drift file, known without loading a dump pair. Null for dumps, or once an option changes.
    ComparisonReportPtr savedResult() const;

    /// Imports, aligns, measures and evaluates one dump pair. Where tensors must be read, @p onPreview first gets a
    /// result that is evaluated from statistics.
    ComparisonPtr compare(std::size_t dumpPairIndex, const TaskContext &task = {},
                          const ComparisonCallback &onPreview = {}) const;

    /// Compares every dump pair, several at a time, and aggregates the results. Callbacks run on worker threads, and a
    /// comparison is released after @p onCompared unless that keeps it. A dump pair that cannot be read is
    /// inconclusive and gets no callback; Error is thrown only if none can be read.
    ComparisonReport compareAll(const TaskContext &task = {}, const ComparisonCallback &onCompared = {},
                                const ComparisonCallback &onPreview = {}) const;

    /// The same dump pairs with one option changed. No file is accessed.
    ComparisonPipeline withRules(std::optional<RuleSetKind> rules) const;
    ComparisonPipeline withSuppressions(Suppressions suppressions) const;
    ComparisonPipeline withMapping(Mapping mapping) const;
    ComparisonPipeline withVocabulary(std::shared_ptr<const Vocabulary> vocabulary) const;

    /// For results that were computed for the same dumps with @p earlierOptions.
    InvalidatedStage findInvalidatedStage(const ComparisonOptions &earlierOptions) const;
    /// Repeats the invalidated stages of @p earlier, which was computed with @p earlierOptions.
    ComparisonPtr update(const ComparisonPtr &earlier, const ComparisonOptions &earlierOptions,
                         const TaskContext &task = {}) const;
    /// Evaluates @p earlier under this pipeline's rules and suppressions. The measurements are shared.
    ComparisonPtr reevaluate(const Comparison &earlier, const TaskContext &task = {}) const;
    /// Aligns the dumps of @p earlier under this pipeline's mapping, and measures only the rows that are new.
    ComparisonPtr realign(const Comparison &earlier, const TaskContext &task = {}) const;
    /// @p earlier, aggregated again with @p comparison replacing the result of one dump pair.
    ComparisonReport reaggregate(const ComparisonReport &earlier, std::size_t dumpPairIndex,
                                 const Comparison &comparison) const;
    /// The verdict over @p summaries and over what planning skipped.
    ComparisonReport aggregateResults(std::vector<DumpPairSummary> summaries) const;

private:
    ComparisonPipeline() = default;

    ComparisonPtr evaluate(Comparison comparison, const TaskContext &task) const;

    ComparisonPlan m_plan;
};

} // namespace driftscope
