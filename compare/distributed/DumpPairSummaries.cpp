// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/distributed/DumpPairSummaries.h"

#include "compare/distributed/Communication.h"
#include "compare/distributed/Fingerprints.h"
#include "compare/metrics/RowDifference.h"
#include "model/EvaluationSummary.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_set>

namespace driftscope {
namespace {

/// Kept for the model and again for the update, so that a summary stays small however large its dump.
constexpr std::size_t maxWrongValues = 2048;

std::vector<AlignedValueId> rowsHolding(const Alignment &alignment, AlignedNodeId pair,
                                        const std::vector<ValueId> &values)
{
    std::vector<AlignedValueId> rows;
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        if (std::ranges::binary_search(values, alignment.rows[row].target))
            rows.push_back(row);
    }
    return rows;
}

void traceCalls(const Comparison &comparison, AlignedNodeId pair, RankSummary &trace)
{
    const Alignment &alignment = *comparison.alignment;
    const Dump &dump = comparison.target();
    const NodeId id = alignment.pairs[pair].target;
    const Node &node = dump.nodes[id];
    for (RecordedCall &call : readCalls(dump, id)) {
        trace.calls.push_back({std::string(dump.getName(id)), std::string(dump.strings[node.operation]), pair,
                               call.exchange, dump.sources[node.source].rank.value_or(0), call.peer,
                               std::move(call.group),
                               summarizeTensor(comparison, rowsHolding(alignment, pair, call.sent)),
                               summarizeTensor(comparison, rowsHolding(alignment, pair, call.received))});
    }
}

void traceParameters(const Comparison &comparison, AlignedNodeId pair, RankSummary &trace)
{
    const Alignment &alignment = *comparison.alignment;
    const Dump &dump = comparison.target();
    const NodeId node = alignment.pairs[pair].target;
    for (const AlignedValueId row : alignment.pairs[pair].rows) {
        const ValueId id = alignment.rows[row].target;
        if (!id || dump.values[id].role != ValueRole::Parameter || !dump.values[id].isTensor())
            continue;
        std::string name(dump.strings[dump.nodes[node].path]);
        name.append(".").append(dump.strings[dump.values[id].slot]);
        trace.parameters.push_back(
            {std::move(name), std::string(dump.getName(node)), pair, row, summarizeTensor(comparison, {&row, 1})});
    }
}

bool isInUpdate(const Dump &dump, NodeId node)
{
    return node && isUpdatePhase(dump, dump.tree.parent(node));
}

/// Data crosses ranks unrecorded at the edges of modules and on its way into the update. A static graph
/// saves the weights that its next step starts from.
std::vector<WrongValue> findWrongValues(const Comparison &comparison)
{
    const Alignment &alignment = *comparison.alignment;
    const Dump &dump = comparison.target();
    std::vector<WrongValue> values;
    std::unordered_set<std::uint32_t> seen;
    std::array<std::size_t, 2> counts = {};
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        const NodeId node = alignment.pairs[pair].target;
        const bool isUpdate = isInUpdate(dump, node);
        std::size_t &count = counts[isUpdate ? 1 : 0];
        if (!node || count >= maxWrongValues
            || (!isUpdate && dump.nodes[node].kind != NodeKind::Module && dump.nodes[node].kind != NodeKind::Saved))
            continue;
        for (const AlignedValueId row : alignment.pairs[pair].rows) {
            const ValueId value = alignment.rows[row].target;
            if (!value || isProduced(dump.values[value].role) == isUpdate)
                continue;
            const bool isWrong = alignment.isSingleRun() ? holdsNonFinite(dump.values[value])
                                                         : comparison.evaluation->rows[row].status >= Status::Inherited;
            const std::uint32_t hash = isWrong ? fingerprintHash(dump, value) : 0;
            if (hash != 0 && seen.insert(hash).second) {
                values.push_back({hash, pair});
                ++count;
            }
        }
    }
    return values;
}

FindingSummary traceFinding(const Alignment &alignment, const Finding &finding)
{
    const Dump &dump = *alignment.target;
    const NodeId node = finding.pair ? alignment.pairs[finding.pair].target : NodeId();
    if (!node)
        return {};
    FindingSummary trace;
    trace.isInUpdate = isInUpdate(dump, node);
    for (const ValueId id : dump.nodes[node].values) {
        const Value &value = dump.values[id];
        trace.hasNonFiniteInput |= !isProduced(value.role) && holdsNonFinite(value) && !holdsMaskFill(value);
    }
    if (const ValueId value = finding.row ? alignment.rows[finding.row].target : ValueId()) {
        trace.isConsumed = !isProduced(dump.values[value].role);
        trace.hash = isConstant(computeFingerprint(dump, value)) && dump.getShape(value).elementCount > 1
            ? 0
            : fingerprintHash(dump, value);
    }
    return trace;
}

/// A single run has no error, so its tensors' sizes stand in for one.
std::vector<TimeSeriesSummary> briefTracks(const Comparison &comparison)
{
    const Alignment &alignment = *comparison.alignment;
    const Evaluation &evaluation = *comparison.evaluation;
    std::vector<TimeSeriesSummary> tracks;
    for (const AlignedValueId row : evaluation.shownSteps.ids()) {
        const Value &value = alignment.getPrimaryValue(row);
        const double size = value.statistic(Statistic::Norm).value_or(value.statistic(Statistic::Max).value_or(NAN));
        tracks.push_back({std::string(alignment.getPrimaryDump(row).getName(value.node)), evaluation.shownSteps[row],
                          alignment.isSingleRun() ? static_cast<float>(size) : evaluation.rows[row].error,
                          evaluation.rows[row].status});
    }
    return tracks;
}

RankSummary getTrace(const Comparison &comparison)
{
    const Alignment &alignment = *comparison.alignment;
    const Evaluation &evaluation = *comparison.evaluation;
    const Dump &dump = comparison.target();
    RankSummary trace;
    std::vector<bool> isPathSeen(dump.strings.size());
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        const Status status = evaluation.pairs[pair].status;
        if (!trace.firstDifference && (status == Status::Rounding || status >= Status::Inherited))
            trace.firstDifference = pair;
        const NodeId id = alignment.pairs[pair].target;
        if (!id || alignment.pairOfTarget[id] != pair)
            continue;
        const Node &node = dump.nodes[id];
        if (node.kind == NodeKind::Api) {
            traceCalls(comparison, pair, trace);
        } else if (node.path && node.direction == Direction::Forward && !isPathSeen[node.path.index()]) {
            isPathSeen[node.path.index()] = true;
            traceParameters(comparison, pair, trace);
        }
    }
    if (!evaluation.findings.empty() && dump.sources.front().rank)
        trace.wrongValues = findWrongValues(comparison);
    for (const Finding &finding : evaluation.findings)
        trace.findings.push_back(traceFinding(alignment, finding));
    trace.tracks = briefTracks(comparison);
    trace.inconclusiveReason = evaluation.inconclusiveReason;
    return trace;
}

} // namespace

DumpPairSummary summarizeComparison(const DumpPair &dumpPair, const Comparison &comparison)
{
    DumpPairSummary summary = summarizeEvaluation(dumpPair, comparison);
    summary.trace = getTrace(comparison);
    return summary;
}

DumpPairSummary summarizeError(const DumpPair &dumpPair, const Error &error)
{
    DumpPairSummary summary;
    summary.dumpPair = dumpPair;
    summary.isUnreadable = true;
    summary.headline = TranslatableMessage::tr("A step or rank could not be compared.");
    summary.diagnostics = {error.diagnostic()};
    return summary;
}

} // namespace driftscope
