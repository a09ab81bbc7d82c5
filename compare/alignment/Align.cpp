// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/Align.h"

#include "base/ParallelIds.h"
#include "compare/alignment/ExplicitRules.h"
#include "compare/alignment/FlatAlignment.h"
#include "compare/alignment/PairLayout.h"
#include "compare/alignment/RowLayout.h"
#include "compare/alignment/ScopeMatcher.h"
#include "compare/alignment/fused/CanonicalRows.h"

#include <atomic>
#include <optional>

namespace driftscope {
namespace {

using namespace pairing;

bool haveSameShapes(const Dump &target, const Dump &bench, NodeId node)
{
    const IdRange<ValueId> own = target.nodes[node].values;
    const IdRange<ValueId> other = bench.nodes[node].values;
    if (own.count != other.count)
        return false;
    for (std::size_t index = 0; index < own.count; ++index) {
        if (target.getShape(own[index]).elementCount != bench.getShape(other[index]).elementCount)
            return false;
    }
    return true;
}

/// The usual case, one program on two devices, leaves nothing to infer.
bool haveSameCalls(const Dump &target, const Dump &bench, const TaskContext &task)
{
    if (target.nodes.size() != bench.nodes.size())
        return false;
    std::atomic<bool> areSame = true;
    parallelForIds(target.nodes.ids(), task, [&](NodeId node) {
        if (areSame
            && (target.getName(node) != bench.getName(node) || target.tree.parent(node) != bench.tree.parent(node)
                || !haveSameShapes(target, bench, node)))
            areSame = false;
    });
    return areSame;
}

void pairSameCalls(NodeMatching &matching)
{
    for (const NodeId node : matching.dump(TargetSide).nodes.ids()) {
        const bool follows = bool(matching.dump(TargetSide).nodes[node].forward);
        matching.pair({node, node}, follows ? PairReason::Forward : PairReason::SameName, 1, false);
    }
}

enum class PairingMethod : std::uint8_t { Structure, Name };

ExplicitRules pairByRulesAndEvidence(PairingMethod method, const Mapping &mapping, const FusedFormIndex &forms,
                                     NodeMatching &matching, const TaskContext &task)
{
    ExplicitRules rules = applyMapping(mapping, matching, task);
    if (method == PairingMethod::Name) {
        pairByName(matching);
        return rules;
    }
    PerSide<std::unique_ptr<NodeFeatureTable>> profiles;
    parallelFor(profiles.size(), [&](std::size_t side) {
        profiles[side] = std::make_unique<NodeFeatureTable>(matching.dump(Side(side)));
    });
    const MatchScorer scorer(*profiles[TargetSide], *profiles[BenchSide], rules.aliases);
    forms.pairForms(scorer, rules.aliases, matching, task);
    inferPairs(scorer, matching, task);
    return rules;
}

Alignment alignDumps(PairingMethod method, DumpPtr target, DumpPtr bench, const Mapping &mapping,
                     const TaskContext &task)
{
    task.report(Stage::Align, 0, 1);
    const bool isSingleRun = !bench;
    PerSide<DumpPtr> dumps = {std::move(target), isSingleRun ? std::make_shared<const Dump>() : std::move(bench)};
    NodeMatching matching(*dumps[TargetSide], *dumps[BenchSide]);
    ExplicitRules rules;
    const bool areSameCalls = mapping.empty() && haveSameCalls(*dumps[TargetSide], *dumps[BenchSide], task);
    std::optional<FusedFormIndex> forms;
    if (!isSingleRun && (!areSameCalls || dumps[TargetSide]->strings.find("NPU")))
        forms.emplace(*dumps[TargetSide], *dumps[BenchSide]);
    if (areSameCalls)
        pairSameCalls(matching);
    else if (forms)
        rules = pairByRulesAndEvidence(method, mapping, *forms, matching, task);

    task.throwIfCancelled();
    Alignment alignment;
    layOutPairs(matching, alignment);
    const FusedValues fused = deriveFusedValues(matching.fusions(), dumps);
    const CanonicalRows canonical = forms ? makeCanonicalRows(*forms, dumps, alignment, task) : CanonicalRows();
    alignment.target = dumps[TargetSide];
    alignment.bench = dumps[BenchSide];
    alignment.diagnostics = std::move(rules.diagnostics);
    layOutRows(fused, canonical, rules.values, alignment, task);
    task.report(Stage::Align, 1, 1);
    return alignment;
}

} // namespace

Alignment align(DumpPtr target, DumpPtr bench, const Mapping &mapping, const TaskContext &task)
{
    return alignDumps(PairingMethod::Structure, std::move(target), std::move(bench), mapping, task);
}

Alignment alignByName(DumpPtr target, DumpPtr bench, const Mapping &mapping, const TaskContext &task)
{
    return alignDumps(PairingMethod::Name, std::move(target), std::move(bench), mapping, task);
}

Alignment alignById(DumpPtr target, DumpPtr bench)
{
    Alignment alignment{std::move(target), std::move(bench)};
    const Dump &dump = *alignment.target;
    for (const NodeId node : dump.nodes.ids()) {
        const IdRange<ValueId> values = dump.nodes[node].values;
        const AlignedNodeId pair
            = alignment.pairs.add({node, node, {values.first, values.count}, 1, PairReason::Mapping});
        alignment.pairOfTarget.push_back(pair);
        for (const ValueId value : values)
            alignment.rows.push_back({value, value, pair});
    }
    alignment.pairOfBench = alignment.pairOfTarget;
    alignment.tree = {Table<AlignedNodeId, AlignedNodeId>(alignment.pairs.size()), alignment.pairOfTarget};
    return alignment;
}

} // namespace driftscope
