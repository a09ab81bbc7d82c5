// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/tables/TableAlignment.h"

#include "compare/named/tables/Settings.h"
#include "model/NamedValues.h"

#include <algorithm>
#include <map>
#include <set>

namespace driftscope {
namespace {

std::vector<AlignedNode> pairSettings(const Dump &target, const Dump &bench)
{
    std::vector<AlignedNode> pairs;
    for (const NodeId node : target.nodes.ids())
        pairs.push_back({.target = node});
    std::set<NodeId> freeBenchNodes;
    for (const NodeId node : bench.nodes.ids())
        freeBenchNodes.insert(node);

    for (const PairReason reason : {PairReason::SameName, PairReason::Equivalent}) {
        const auto makeKey = [&](std::string_view name) {
            return reason == PairReason::SameName ? std::string(name) : makeSettingKey(name);
        };
        std::map<std::string, std::pair<std::vector<AlignedNode *>, std::vector<NodeId>>> candidates;
        for (AlignedNode &pair : pairs) {
            if (!pair.bench)
                candidates[makeKey(target.getName(pair.target))].first.push_back(&pair);
        }
        for (const NodeId node : freeBenchNodes)
            candidates[makeKey(bench.getName(node))].second.push_back(node);
        for (const auto &[key, sides] : candidates) {
            if (sides.first.size() == 1 && sides.second.size() == 1) {
                *sides.first.front() = {sides.first.front()->target, sides.second.front(), {}, 1, reason};
                freeBenchNodes.erase(sides.second.front());
            }
        }
    }
    for (const NodeId node : freeBenchNodes)
        pairs.push_back({.bench = node});
    return pairs;
}

} // namespace

Alignment alignTables(DumpPtr target, DumpPtr bench)
{
    Alignment alignment{std::move(target), bench ? std::move(bench) : std::make_shared<const Dump>()};
    const Dump &targetDump = *alignment.target;
    const Dump &benchDump = *alignment.bench;
    std::multimap<SettingDifference, AlignedNode> orderedPairs;
    for (const AlignedNode &pair : pairSettings(targetDump, benchDump))
        orderedPairs.emplace(alignment.isSingleRun() ? SettingDifference::None
                                                     : compareSettings(targetDump, pair.target, benchDump, pair.bench),
                             pair);

    alignment.pairOfTarget.resize(targetDump.nodes.size());
    alignment.pairOfBench.resize(benchDump.nodes.size());
    std::vector<AlignedNodeId> order;
    for (auto &[difference, pair] : orderedPairs) {
        pair.rows = {static_cast<std::uint32_t>(alignment.rows.size()), 1};
        const AlignedNodeId id = order.emplace_back(alignment.pairs.add(pair));
        alignment.rows.push_back({getNamedValue(targetDump, pair.target), getNamedValue(benchDump, pair.bench), id});
        if (pair.target)
            alignment.pairOfTarget[pair.target] = id;
        if (pair.bench)
            alignment.pairOfBench[pair.bench] = id;
    }
    alignment.tree = {Table<AlignedNodeId, AlignedNodeId>(order.size()), order};
    return alignment;
}

} // namespace driftscope
