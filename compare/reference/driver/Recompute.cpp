// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/driver/Recompute.h"

#include "base/Parallel.h"
#include "base/ParallelIds.h"
#include "compare/reference/driver/DumpChecker.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <limits>
#include <set>

namespace driftscope {
namespace {

/// The local errors can correlate with the inherited one, so subtracting them in quadrature resolves the inherited
/// error only if the measured difference is at least this many times as large as they are.
constexpr double minRatioToLocalError = 2;

bool hasTensorFiles(const Dump &dump)
{
    return parallelAnyOf(dump.values, [](const Value &value) { return value.isTensor() && value.file; })
        && std::ranges::any_of(dump.nodes, [](const Node &node) {
               return node.kind == NodeKind::Api || node.kind == NodeKind::Module;
           });
}

/// Whether both sides of @p pair are the same operator with bit-identical values, the outputs included if asked for.
bool isIdenticalCall(const Alignment &alignment, const Measurements &measurements, AlignedNodeId pair,
                     bool includesOutputs)
{
    const AlignedNode &nodes = alignment.pairs[pair];
    if (!nodes.isPaired())
        return false;
    const Dump &target = *alignment.target;
    const Dump &bench = *alignment.bench;
    const Node &targetNode = target.nodes[nodes.target];
    const Node &benchNode = bench.nodes[nodes.bench];
    if (target.strings[targetNode.operation] != bench.strings[benchNode.operation] || targetNode.kind != benchNode.kind
        || targetNode.values.count != benchNode.values.count || targetNode.values.count != nodes.rows.count)
        return false;
    for (const AlignedValueId row : nodes.rows) {
        const AlignedValue &values = alignment.rows[row];
        if (!targetNode.values.contains(values.target) || !benchNode.values.contains(values.bench)
            || values.target.index() - targetNode.values.first != values.bench.index() - benchNode.values.first)
            return false;
        const Value &left = target.values[values.target];
        const Value &right = bench.values[values.bench];
        if (isProduced(left.role) && !includesOutputs)
            continue;
        const TensorMetrics *metrics = measurements.measured(row);
        const bool isEqual = left.isTensor()
            ? metrics != nullptr && metrics->differingCount == 0 && metrics->note.empty() && !values.isReshaped
            : target.strings[left.text] == bench.strings[right.text];
        if (!isEqual || left.kind != right.kind || left.dtype != right.dtype
            || target.strings[left.slot] != bench.strings[right.slot])
            return false;
    }
    return true;
}

/// Whether everything that the reference of @p pair reads is identical: for a backward call, the forward call too.
bool hasIdenticalOperands(const Alignment &alignment, const Measurements &measurements, AlignedNodeId pair)
{
    if (!isIdenticalCall(alignment, measurements, pair, false))
        return false;
    const Node &target = alignment.target->nodes[alignment.pairs[pair].target];
    const Node &bench = alignment.bench->nodes[alignment.pairs[pair].bench];
    if (target.direction == Direction::Forward) // A collective also reads the other ranks.
        return !alignment.target->strings[target.prefix].ends_with("Distributed");
    if (target.direction == Direction::Gradient || !target.forward)
        return false;
    const AlignedNodeId forward = alignment.pairOfTarget[target.forward];
    return alignment.pairs[forward].bench == bench.forward && isIdenticalCall(alignment, measurements, forward, false);
}

Table<AlignedValueId, float> computeInheritedErrors(const Recomputation &recomputation, const Alignment &alignment,
                                                    const Measurements &measurements)
{
    if (alignment.isSingleRun())
        return {};
    Table<AlignedValueId, float> errors(alignment.rows.size(), std::numeric_limits<float>::quiet_NaN());
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        const RecomputedNode &target = recomputation.target.getNode(alignment.pairs[pair].target);
        const RecomputedNode &bench = recomputation.bench.getNode(alignment.pairs[pair].bench);
        if (target.values.empty() || bench.values.empty())
            continue;
        const bool isSameReference = hasIdenticalOperands(alignment, measurements, pair);
        for (const AlignedValueId row : alignment.pairs[pair].rows) {
            const RecomputedValue *targetValue = recomputation.findValue(alignment, row, RunSide::Target);
            const RecomputedValue *benchValue = recomputation.findValue(alignment, row, RunSide::Bench);
            const TensorMetrics *metrics = measurements.measured(row);
            if (targetValue == nullptr || benchValue == nullptr || metrics == nullptr)
                continue;
            const double total = metrics->live.relativeError();
            const double local = std::hypot(targetValue->localError.error, benchValue->localError.error);
            if (isSameReference)
                errors[row] = 0;
            else if (total >= minRatioToLocalError * local)
                errors[row] = static_cast<float>(std::sqrt(total * total - local * local));
        }
    }
    return errors;
}

/// The backward record of a module such as `Linear` holds the gradients that the record of its API call lacks.
void acceptGradientsCheckedByModules(const Dump &dump, DumpRecomputation &recomputation)
{
    std::set<NodeId> checkedModules;
    for (const NodeId id : recomputation.nodes.ids()) {
        const Node &node = dump.nodes[id];
        if (node.kind == NodeKind::Module && node.direction == Direction::Backward && node.forward
            && !recomputation.nodes[id].values.empty())
            checkedModules.insert(node.forward);
    }
    for (const NodeId id : recomputation.nodes.ids()) {
        const NodeId forward = dump.nodes[id].forward;
        if (!recomputation.nodes[id].values.empty() && forward && checkedModules.contains(dump.tree.parent(forward)))
            recomputation.nodes[id].reason = {};
    }
}

} // namespace

std::shared_ptr<const Recomputation> recomputeCalls(const Alignment &alignment, const Measurements &measurements,
                                                    const TensorSource &tensors, const TaskContext &task,
                                                    const RecomputationPeers &peers)
{
    auto result = std::make_shared<Recomputation>();
    const Dump &target = *alignment.target;
    const Dump &bench = *alignment.bench;
    result->target.nodes.resize(hasTensorFiles(target) ? target.nodes.size() : 0);
    result->bench.nodes.resize(hasTensorFiles(bench) ? bench.nodes.size() : 0);
    const std::size_t nodeCount = result->target.nodes.size() + result->bench.nodes.size();
    if (nodeCount == 0)
        return nullptr;

    std::atomic<std::size_t> checkedCount = 0;
    const auto checkNodes = [&](DumpRecomputation &side, const auto &checkNode) {
        parallelFor(side.nodes.size(), [&](std::size_t index) {
            side.nodes[NodeId(index)] = checkNode(NodeId(index));
            task.report(Stage::Recompute, ++checkedCount, nodeCount);
        });
    };
    const DumpChecker targetChecker(target, tensors, peers.target);
    checkNodes(result->target, [&](NodeId node) { return targetChecker.checkNode(node, task); });
    const DumpChecker benchChecker(bench, tensors, peers.bench);
    checkNodes(result->bench, [&](NodeId node) {
        const AlignedNodeId pair = alignment.pairOfBench[node];
        const NodeId counterpart = alignment.pairs[pair].target;
        if (result->target.getNode(counterpart).values.empty() || !isIdenticalCall(alignment, measurements, pair, true)
            || !hasIdenticalOperands(alignment, measurements, pair))
            return benchChecker.checkNode(node, task);
        RecomputedNode shared = result->target.nodes[counterpart];
        for (RecomputedValue &entry : shared.values)
            entry.value = bench.nodes[node].values[entry.value.index() - target.nodes[counterpart].values.first];
        return shared;
    });
    acceptGradientsCheckedByModules(target, result->target);
    acceptGradientsCheckedByModules(bench, result->bench);
    result->inheritedErrors = computeInheritedErrors(*result, alignment, measurements);
    return result;
}

std::shared_ptr<const Recomputation> realignRecomputation(const Recomputation &earlier, const Alignment &alignment,
                                                          const Measurements &measurements)
{
    auto result = std::make_shared<Recomputation>(earlier);
    result->inheritedErrors = computeInheritedErrors(earlier, alignment, measurements);
    return result;
}

} // namespace driftscope
