// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/CallStructure.h"

#include <tsl/robin_map.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

namespace driftscope {
namespace {

using RelationTable = Table<AlignedNodeId, CallRelations>;

/// The number of siblings on each side of a one-sided call that can belong to the same decomposition.
constexpr std::size_t decompositionRadius = 8;

std::uint64_t mixPosition(std::uint64_t hash, std::uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15;
    return hash ^ (hash >> 32U);
}

std::uint64_t hashWithoutDigits(std::uint64_t hash, std::string_view text)
{
    for (const char character : text) {
        if (character < '0' || character > '9')
            hash = mixPosition(hash, static_cast<unsigned char>(character));
    }
    return hash;
}

void linkPasses(const Alignment &alignment, RelationTable &relations)
{
    const bool isLaterStep = alignment.target->sources.front().step.value_or(0) > 0;
    bool hasSeenBackward = false;
    bool hasSeenUpdate = false;
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        const Node &node = alignment.getPrimaryNode(pair);
        CallRelations &call = relations[pair];
        if (node.forward) {
            call.forward
                = (alignment.pairs[pair].target ? alignment.pairOfTarget : alignment.pairOfBench)[node.forward];
            if (node.direction == Direction::Backward)
                relations[call.forward].backward = pair;
        }
        const AlignedNodeId parent = alignment.tree.parent(pair);
        hasSeenBackward |= node.direction != Direction::Forward;
        call.isInUpdate = hasSeenBackward && node.kind == NodeKind::Api && node.direction == Direction::Forward
            && (!parent || alignment.getPrimaryNode(parent).kind == NodeKind::Group);
        hasSeenUpdate |= call.isInUpdate;
        call.followsUpdate = isLaterStep || hasSeenUpdate;
    }
}

void linkSiblings(const Alignment &alignment, RelationTable &relations)
{
    Table<AlignedNodeId, std::uint64_t> positions(alignment.pairs.size());
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        const Node &node = alignment.getPrimaryNode(pair);
        if (node.kind == NodeKind::Module && node.direction == Direction::Forward && node.path)
            positions[pair] = hashWithoutDigits(1, alignment.getPrimaryDump(pair).strings[node.path]);
    }
    tsl::robin_map<std::uint64_t, AlignedNodeId> latestCalls;
    for (const AlignedNodeId pair : alignment.pairs.ids()) {
        const Node &node = alignment.getPrimaryNode(pair);
        const AlignedNodeId forward = relations[pair].forward ? relations[pair].forward : pair;
        std::uint64_t position = positions[forward];
        if (const AlignedNodeId parent = alignment.tree.parent(forward);
            position == 0 && parent && positions[parent] != 0)
            position = mixPosition(positions[parent], alignment.tree.positionInParent(forward));
        if (position == 0 || alignment.pairs[pair].rows.empty())
            continue;
        position = mixPosition(mixPosition(position, node.operation.index()), static_cast<unsigned>(node.direction));
        position = mixPosition(position, alignment.pairs[pair].rows.count * 2 + (alignment.pairs[pair].target ? 1 : 0));
        relations[pair].previousSibling = std::exchange(latestCalls[position], pair);
    }
}

/// Whether @p call has no effect but through its results, and none of those is in @p isUsed.
bool isUnusedCall(const DiagnosisInput &input, const Table<AlignedValueId, bool> &isUsed, AlignedNodeId call)
{
    const OperatorTraits &traits = input.flow.getTraits(call);
    if (!isOneSidedCall(input.alignment, call) || traits.isInPlace || traits.type == OperatorClass::Unknown
        || input.getDirection(call) != Direction::Forward)
        return false;
    bool hasResult = false;
    for (const AlignedValueId row : input.alignment.pairs[call].rows) {
        const Value &value = input.alignment.getPrimaryValue(row);
        if (!isProduced(value.role))
            continue;
        // The consumers of a tensor without statistics are unknown, and a view shares its operand's.
        if (isUsed[row]
            || (value.isTensor()
                && (!value.hasStatistic(Statistic::Max) || traits.type == OperatorClass::DataMovement)))
            return false;
        hasResult = true;
    }
    return hasResult;
}

/// Whether @p edge shows that its producer is used. A weak edge to a scalar is only a guess from the order of calls.
bool showsUse(const Alignment &alignment, const ProducerEdge &edge)
{
    constexpr float minScalarConfidence = 0.3F;
    if (!edge.row)
        return false;
    return edge.confidence >= minScalarConfidence
        || alignment.getPrimaryDump(edge.row).getShape(alignment.getPrimaryValueId(edge.row)).elementCount > 1;
}

/// The one-sided calls whose results reach no other call, such as logging and assertions. They are no part of another
/// form of a computation.
Table<AlignedNodeId, bool> findUnusedCalls(const DiagnosisInput &input)
{
    const Alignment &alignment = input.alignment;
    Table<AlignedNodeId, bool> isUnused(alignment.pairs.size());
    Table<AlignedValueId, bool> isUsed(alignment.rows.size());
    for (std::size_t index = alignment.pairs.size(); index-- > 0;) {
        const AlignedNodeId call(index);
        isUnused[call] = isUnusedCall(input, isUsed, call);
        if (isUnused[call])
            continue;
        for (const AlignedValueId row : alignment.pairs[call].rows) {
            for (const ProducerEdge &edge : input.getProducers(row)) {
                if (showsUse(alignment, edge))
                    isUsed[edge.row] = true;
            }
        }
    }
    return isUnused;
}

/// Whether the one-sided @p call has the operator, operands and results of the paired @p other on its side. The data
/// flow cannot tell which of the two is used.
bool repeatsCall(const Alignment &alignment, AlignedNodeId call, AlignedNodeId other)
{
    const AlignedNode &nodes = alignment.pairs[other];
    if (!nodes.isPaired())
        return false;
    const Dump &dump = alignment.getPrimaryDump(call);
    const Node &own = alignment.getPrimaryNode(call);
    const Node &original = dump.nodes[alignment.pairs[call].target ? nodes.target : nodes.bench];
    const auto getValues
        = [&](const Node &node) { return std::span(dump.values).subspan(node.values.first, node.values.count); };
    return own.operation == original.operation && own.direction == original.direction
        && std::ranges::equal(getValues(own), getValues(original), [](const Value &first, const Value &second) {
               return first.shape == second.shape && first.statistics == second.statistics && first.text == second.text
                   && (!first.isTensor() || first.hasStatistic(Statistic::Max));
           });
}

void markIntermediateCalls(const DiagnosisInput &input, RelationTable &relations)
{
    const Alignment &alignment = input.alignment;
    Table<AlignedNodeId, bool> isUnused;
    for (const AlignedNodeId oneSided : alignment.pairs.ids()) {
        if (!isOneSidedCall(alignment, oneSided) || alignment.pairs[oneSided].rows.empty()
            || input.getDirection(oneSided) != Direction::Forward)
            continue;
        if (isUnused.empty())
            isUnused = findUnusedCalls(input);
        if (isUnused[oneSided])
            continue;
        const bool movesData = input.getCategory(oneSided) == OperatorClass::DataMovement;
        const std::span<const AlignedNodeId> siblings = alignment.tree.children(alignment.tree.parent(oneSided));
        const std::size_t position = alignment.tree.positionInParent(oneSided);
        const std::size_t end = std::min(siblings.size(), position + decompositionRadius + 1);
        const auto neighbours = siblings.first(end).subspan(position - std::min(position, decompositionRadius));
        if (std::ranges::any_of(neighbours, [&](AlignedNodeId pair) { return repeatsCall(alignment, oneSided, pair); }))
            continue;
        for (const AlignedNodeId pair : neighbours) {
            const OperatorTraits &traits = input.flow.getTraits(pair);
            // Weights identify a call, and a one-sided view cannot replace arithmetic.
            relations[pair].isIntermediate |= alignment.pairs[pair].isPaired()
                && alignment.getPrimaryNode(pair).kind == NodeKind::Api && !traits.takesWeights
                && (!movesData || traits.type == OperatorClass::DataMovement);
        }
    }
    for (CallRelations &call : relations) {
        if (call.forward)
            call.isIntermediate = relations[call.forward].isIntermediate;
    }
}

} // namespace

Table<AlignedNodeId, CallRelations> findCallRelations(const DiagnosisInput &input)
{
    RelationTable relations(input.alignment.pairs.size());
    linkPasses(input.alignment, relations);
    linkSiblings(input.alignment, relations);
    markIntermediateCalls(input, relations);
    return relations;
}

bool isOneSidedCall(const Alignment &alignment, AlignedNodeId pair)
{
    return !alignment.pairs[pair].isPaired() && alignment.pairs[pair].reason != PairReason::Decomposed;
}

} // namespace driftscope
