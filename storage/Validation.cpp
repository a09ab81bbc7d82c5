// SPDX-License-Identifier: GPL-3.0-or-later

#include "storage/Validation.h"

#include "storage/CorruptDataError.h"
#include "storage/schema/Fields.h"

#include <algorithm>
#include <tuple>

namespace driftscope::saved {
namespace {

/// The ids that exist, for each kind of table.
class Bounds
{
public:
    template<typename IdType>
    void allow(std::size_t count)
    {
        std::uint32_t &allowed = std::get<IdRange<IdType>>(m_ranges).count;
        allowed = std::max(allowed, static_cast<std::uint32_t>(count));
    }

    void allowIdsOf(const Dump &dump)
    {
        allow<StringId>(dump.strings.size());
        allow<ShapeId>(dump.shapes.size());
        allow<NodeId>(dump.nodes.size());
        allow<ValueId>(dump.values.size());
        allow<DerivationId>(dump.derivations.size());
        allow<FrameId>(dump.frames.size());
        allow<StackId>(dump.stacks.size());
    }

    /// Checks every id at any depth of @p value, so a new field is covered as soon as it is listed. An id in a list
    /// of ids may not be "none". What a shared pointer holds has bounds of its own.
    template<typename T>
    void check(const T &value) const
    {
        if constexpr (isInstanceOf<T, Id>) {
            require(!value || std::get<IdRange<T>>(m_ranges).contains(value));
        } else if constexpr (isInstanceOf<T, IdRange>) {
            require(value.empty() || std::uint64_t(value.first) + value.count <= std::get<T>(m_ranges).count);
        } else if constexpr (isInstanceOf<T, std::optional>) {
            if (value)
                check(*value);
        } else if constexpr (Sequence<T>) {
            for (const auto &item : value) {
                if constexpr (isInstanceOf<typename T::value_type, Id>)
                    require(static_cast<bool>(item));
                check(item);
            }
        } else if constexpr (Record<T>) {
            visitFields(value, [&](std::string_view, const auto &field) { check(field); });
        }
    }

private:
    std::tuple<IdRange<StringId>, IdRange<ShapeId>, IdRange<NodeId>, IdRange<ValueId>, IdRange<DerivationId>,
               IdRange<FrameId>, IdRange<StackId>, IdRange<AlignedNodeId>, IdRange<AlignedValueId>, IdRange<NoteId>>
        m_ranges;
};

/// Derived tensors are opened recursively, so a loop would never end. Returns the longest chain from @p value.
int derivationDepth(const Dump &dump, ValueId value, Table<DerivationId, int> &depths, int above)
{
    constexpr int deepest = 32;
    const DerivationId id = dump.values[value].derivation;
    if (!id)
        return 0;
    require(above < deepest && !dump.derivations[id].parts.empty());
    if (depths[id] == 0) {
        int depth = 0;
        for (const ValueId part : dump.derivations[id].parts)
            depth = std::max(depth, 1 + derivationDepth(dump, part, depths, above + 1));
        require(depth < deepest);
        depths[id] = depth;
    }
    return depths[id];
}

void validateSeriesTable(const TimeSeriesTable &series, const Dump &dump)
{
    const std::size_t length = series.steps.size();
    require(length > 0 && std::ranges::is_sorted(series.steps) && series.tracks.size() == dump.values.size());
    for (const TimeSeries &track : series.tracks) {
        require(track.isRecorded.size() == length && (track.checksums.empty() || track.checksums.size() == length));
        for (const std::vector<float> &numbers : track.quantities)
            require(numbers.empty() || numbers.size() == length);
    }
}

void validateDump(const Dump &dump)
{
    Bounds bounds;
    bounds.allowIdsOf(dump);
    bounds.check(dump);
    require(dump.tree.topDown().size() == dump.nodes.size());
    for (const Node &node : dump.nodes)
        require(node.source < dump.sources.size());
    // Every imported node occurs once, apart from its copies.
    require(dump.importedNodes.empty() || dump.importedNodes.size() == dump.nodes.size());
    const auto importedCount = static_cast<std::size_t>(std::ranges::count(dump.nodes, false, &Node::isCopy));
    Table<NodeId, NodeId> originals(dump.importedNodes.size());
    for (const NodeId node : dump.importedNodes.ids()) {
        require(dump.importedNodes[node].index() < importedCount);
        NodeId &original = originals[dump.importedNodes[node]];
        require(dump.nodes[node].isCopy == bool(original));
        original = original ? original : node;
        require(dump.nodes[node].values.count == dump.nodes[original].values.count);
    }
    Table<DerivationId, int> depths(dump.derivations.size());
    for (const ValueId value : dump.values.ids()) {
        require(dump.values[value].node && dump.values[value].source < dump.sources.size());
        derivationDepth(dump, value, depths, 0);
    }
}

/// A pair or a row has at least one side, and each side's id belongs to that side's dump.
template<typename Line, typename Items>
void validateSides(const Line &line, const Items &target, const Items &bench)
{
    require(line.target || line.bench);
    require(!line.target || target.ids().contains(line.target));
    require(!line.bench || bench.ids().contains(line.bench));
}

void validateAlignment(const Alignment &alignment)
{
    const Dump &target = *alignment.target;
    const Dump &bench = *alignment.bench;
    require(!target.sources.empty() && alignment.tree.topDown().size() == alignment.pairs.size());
    require(alignment.pairOfTarget.size() == target.nodes.size() && alignment.pairOfBench.size() == bench.nodes.size());
    require(!alignment.isSingleRun() || bench.nodes.empty());
    for (const AlignedNode &pair : alignment.pairs)
        validateSides(pair, target.nodes, bench.nodes);
    for (const AlignedValueId id : alignment.rows.ids()) {
        const AlignedValue &row = alignment.rows[id];
        validateSides(row, target.values, bench.values);
        require(row.pair && alignment.pairs[row.pair].rows.contains(id));
    }
}

void validateEvaluation(const Evaluation &evaluation, const Alignment &alignment)
{
    require(evaluation.rows.size() == alignment.rows.size() && evaluation.pairs.size() == alignment.pairs.size());
    for (const NoteId note : evaluation.notes.ids())
        require(!evaluation.notes[note].previous || evaluation.notes[note].previous < note);
    for (const FlowEdge &edge : evaluation.flow)
        require(edge.from && edge.to);
}

void validateRecomputation(const DumpRecomputation &recomputation, const Dump &dump)
{
    require(recomputation.nodes.empty() || recomputation.nodes.size() == dump.nodes.size());
    for (const NodeId node : recomputation.nodes.ids()) {
        const RecomputedNode &result = recomputation.nodes[node];
        require(result.values.empty() == (result.state != RecomputationState::Recomputed));
        for (const RecomputedValue &entry : result.values)
            require(dump.nodes[node].values.contains(entry.value));
    }
}

void validateTimeSeries(const Comparison &comparison)
{
    const Alignment &alignment = *comparison.alignment;
    require(comparison.evaluation->shownSteps.size() == (comparison.timeSeries ? alignment.rows.size() : 0));
    require(!comparison.baseline || !comparison.baseline->timeSeries == !comparison.timeSeries);
    if (!comparison.timeSeries)
        return;
    const auto &[target, bench] = *comparison.timeSeries;
    require(target && !bench == alignment.isSingleRun());
    validateSeriesTable(*target, *alignment.target);
    if (bench)
        validateSeriesTable(*bench, *alignment.bench);
}

void validateReportedResults(const ReportedResultTable &results, const Alignment &alignment)
{
    const Dump &target = *alignment.target;
    const Dump &bench = *alignment.bench;
    require(results.rows.size() == target.values.size() && bench.values.size() == target.values.size());
    require(bench.nodes.size() == target.nodes.size() && std::ranges::all_of(alignment.rows, &AlignedValue::isPaired));
    Bounds bounds;
    bounds.allowIdsOf(target);
    bounds.check(results);
}

/// Without @p bounds, ids are not checked.
void validateOutcomes(const OutcomeTable &outcomes, const Bounds *bounds)
{
    if (bounds)
        bounds->check(outcomes);
    if (!outcomes.generation)
        return;
    if (bounds)
        bounds->check(*outcomes.generation);
    require(!outcomes.generation->sequences.empty());
    require(std::ranges::is_sorted(outcomes.generation->steps, {},
                                   [](const GenerationStep &step) { return step.pairs.first; }));
    for (const GeneratedSequence &sequence : outcomes.generation->sequences) {
        const std::size_t commonCount = std::min(sequence.targetTokens.size(), sequence.benchTokens.size());
        require(!sequence.divergence || sequence.divergence->tokenIndex < commonCount);
    }
}

Bounds validateComparison(const Comparison &comparison)
{
    require(comparison.alignment && comparison.measurements && comparison.evaluation);
    const Alignment &alignment = *comparison.alignment;
    require(alignment.target && alignment.bench);
    Bounds bounds;
    for (const Dump *dump : {alignment.target.get(), alignment.bench.get()}) {
        validateDump(*dump);
        bounds.allowIdsOf(*dump);
    }
    bounds.allow<AlignedNodeId>(alignment.pairs.size());
    bounds.allow<AlignedValueId>(alignment.rows.size());
    bounds.allow<NoteId>(comparison.evaluation->notes.size());
    bounds.check(alignment);
    bounds.check(*comparison.measurements);
    bounds.check(*comparison.evaluation);
    if (alignment.tokens)
        bounds.check(*alignment.tokens);
    validateOutcomes(getOutcomes(comparison.evaluation->outcomes), &bounds);
    validateAlignment(alignment);
    require(comparison.measurements->rows.empty() || comparison.measurements->rows.size() == alignment.rows.size());
    for (const AlignedValueId row : comparison.measurements->rows.ids())
        require(!comparison.measurements->measured(row) || alignment.rows[row].isPaired());
    validateEvaluation(*comparison.evaluation, alignment);
    if (comparison.recomputation) {
        validateRecomputation(comparison.recomputation->target, *alignment.target);
        validateRecomputation(comparison.recomputation->bench, *alignment.bench);
    }
    validateTimeSeries(comparison);
    if (comparison.reportedResults)
        validateReportedResults(*comparison.reportedResults, alignment);
    if (comparison.baseline)
        validateComparison(*comparison.baseline);
    return bounds;
}

} // namespace

void validate(const SavedReport &run)
{
    for (const DumpPairSummary &summary : run.result.dumpPairs) {
        require(!summary.dumpPair.target.empty() && (!summary.isUnreadable || !summary.diagnostics.empty()));
        validateOutcomes(getOutcomes(summary.outcomes), nullptr);
    }
    const std::vector<DumpPairSummary> &summaries = run.result.dumpPairs;
    for (const ReportFinding &entry : run.result.findings) {
        require(entry.dumpPairIndex < summaries.size());
        require(!entry.index || *entry.index < summaries[entry.dumpPairIndex].findings.size());
    }
    for (const InheritedFinding &entry : run.result.inherited)
        require(entry.dumpPairIndex < summaries.size()
                && entry.finding < summaries[entry.dumpPairIndex].findings.size());
    for (const CommunicationLink &link : run.result.links) {
        for (const CallRef location : link)
            require(location.dumpPairIndex < summaries.size()
                    && location.call < summaries[location.dumpPairIndex].trace.calls.size());
    }
    if (run.shard) {
        require(run.shard->index >= 0 && run.shard->index < run.shard->count);
        for (const PlannedPart &part : run.shard->plan)
            require(!part.dumpPair.target.empty() && !part.name.contains('/'));
    }
}

void validate(const Comparison &comparison, const SavedReport &run, std::size_t dumpPairIndex)
{
    const Bounds bounds = validateComparison(comparison);
    bounds.check(run.result.dumpPairs[dumpPairIndex]);
    if (const auto &tree = run.result.dumpPairs[dumpPairIndex].tree) {
        bounds.check(tree->layers);
        for (const AlignedNodeId pair : tree->firstNodeByStatus) // None for a status that no node has.
            bounds.check(pair);
    }
    if (const auto &tokens = run.result.dumpPairs[dumpPairIndex].tokens)
        bounds.check(*tokens);
    validateOutcomes(getOutcomes(run.result.dumpPairs[dumpPairIndex].outcomes), &bounds);
    for (const ReportFinding &finding : run.result.findings) {
        if (finding.dumpPairIndex == dumpPairIndex)
            bounds.check(finding);
    }
}

} // namespace driftscope::saved
