// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/Gradients.h"

#include "compare/operators/OperatorRegistry.h"

#include <algorithm>

namespace driftscope::pairing {
namespace {

/// What decides the autograd steps that a call is made of.
struct Implementation
{
    std::string_view operation;
    std::size_t rank = 0; ///< Of the arriving gradient: linear is one step for a matrix, and three for a batch.
    bool isPyTorch = false;
    bool isPrimitive = false;

    bool operator==(const Implementation &) const = default;
};

Implementation getImplementation(const Dump &dump, const Node &node)
{
    std::string_view operation = dump.strings[node.operation];
    operation.remove_prefix(std::min(operation.find_first_not_of('_'), operation.size()));
    operation = operation.substr(0, operation.find_last_not_of('_') + 1);
    const bool isPrimitive = dump.strings[node.prefix] == "Primitive";
    if (isPrimitive)
        operation.remove_prefix(operation.rfind('.') + 1);
    const bool hasGradient = !node.values.empty() && dump.values[node.values[0]].isTensor();
    return {operation, hasGradient ? dump.getShape(node.values[0]).dimensions.size() : 0,
            dump.framework == Framework::PyTorch, isPrimitive};
}

bool mayTakeSeveralSteps(const Dump &dump, const Node &node)
{
    using enum OperatorClass;
    const ResolvedOperator resolved = resolveOperator(dump.strings[node.prefix], dump.strings[node.operation]);
    if (dump.framework != Framework::PyTorch || resolved.prefix == "NPU" || resolved.hasFlag(OperatorFlag::Fused))
        return false;
    constexpr std::array categories = {Unknown,       Contraction,   Attention, Loss,      Normalization,
                                       NormReduction, LinearAlgebra, Special,   Recurrent, Composite};
    return std::ranges::count(categories, resolved.getCategory()) > 0;
}

std::size_t countGradientsOf(const Dump &dump, const Node &node)
{
    std::size_t count = 0;
    for (const ValueId value : node.values)
        count += dump.values[value].isTensor() && isProduced(dump.values[value].role) ? 1 : 0;
    return count;
}

} // namespace

bool recordSameOutputs(const PerSide<const Dump *> &dumps, const NodePair &nodes)
{
    const Node &target = dumps[TargetSide]->nodes[nodes[TargetSide]];
    const Node &bench = dumps[BenchSide]->nodes[nodes[BenchSide]];
    if (target.kind != NodeKind::Api || target.direction != Direction::Backward)
        return true;
    const Implementation own = getImplementation(*dumps[TargetSide], target);
    const Implementation other = getImplementation(*dumps[BenchSide], bench);
    if (own == other)
        return true;
    // A MindSpore primitive lists its gradients as they arrived, not in the order of its inputs.
    if (own.isPrimitive != other.isPrimitive
        && std::max(countGradientsOf(*dumps[TargetSide], target), countGradientsOf(*dumps[BenchSide], bench)) > 1)
        return false;
    return !mayTakeSeveralSteps(*dumps[TargetSide], target) && !mayTakeSeveralSteps(*dumps[BenchSide], bench);
}

} // namespace driftscope::pairing
