// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/KeyedPairs.h"

#include <algorithm>

namespace driftscope::pairing {

std::vector<NodePair> findPairsWithEqualKeys(const NodeLists &lists, const std::function<Key(Side, NodeId)> &keyOfNode)
{
    if (lists[TargetSide].empty() || lists[BenchSide].empty())
        return {};
    PerSide<std::vector<std::pair<Key, std::size_t>>> keyed;
    for (const Side side : bothSides) {
        keyed[side].reserve(lists[side].size());
        for (std::size_t index = 0; index < lists[side].size(); ++index) {
            if (const Key key = keyOfNode(side, lists[side][index]); key != 0)
                keyed[side].emplace_back(key, index);
        }
        std::sort(keyed[side].begin(), keyed[side].end());
    }
    std::vector<NodePair> pairs;
    auto bench = keyed[BenchSide].begin();
    for (const auto &target : keyed[TargetSide]) {
        while (bench != keyed[BenchSide].end() && bench->first < target.first)
            ++bench;
        if (bench != keyed[BenchSide].end() && bench->first == target.first)
            pairs.push_back({lists[TargetSide][target.second], lists[BenchSide][(bench++)->second]});
    }
    return pairs;
}

NodeLists selectNodes(const NodeMatching &matching, const std::function<bool(Side, NodeId)> &accepts)
{
    NodeLists lists;
    for (const Side side : bothSides) {
        for (const NodeId node : matching.dump(side).nodes.ids()) {
            if (accepts(side, node))
                lists[side].push_back(node);
        }
    }
    return lists;
}

} // namespace driftscope::pairing
