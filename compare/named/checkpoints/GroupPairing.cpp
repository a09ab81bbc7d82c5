// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/GroupPairing.h"

#include <algorithm>
#include <functional>
#include <map>
#include <string_view>
#include <tuple>
#include <vector>

namespace driftscope::pairing {
namespace {

/// The groups further above a tensor are not considered, which keeps the time linear.
constexpr int maxAncestorCount = 8;
constexpr float minGroupOverlap = 0.5F;

void pairGroupsByName(const Dump &target, const Dump &bench, NodeMatching &matching)
{
    std::map<std::string_view, NodeId> benchGroups;
    for (const NodeId node : bench.nodes.ids()) {
        if (!bench.nodes[node].hasRecord)
            benchGroups[bench.getName(node)] = node;
    }
    for (const NodeId node : target.nodes.ids()) {
        if (const auto found = benchGroups.find(target.getName(node));
            found != benchGroups.end() && !target.nodes[node].hasRecord)
            matching.pair({node, found->second}, PairReason::SameName, 1, false);
    }
}

/// Counts the pairs of tensors below each unpaired group, and below each two of them.
class GroupOverlaps
{
public:
    GroupOverlaps(const Dump &target, const Dump &bench, const NodeMatching &matching)
        : m_dumps{&target, &bench}
        , m_matching(matching)
    {
        for (const Side side : bothSides) {
            for (const NodeId node : m_dumps[side]->nodes.ids()) {
                const NodeId partner = matching.link(side, node).partner;
                // The parts of a fused tensor link to it, and it links to only one of them.
                if (m_dumps[side]->nodes[node].hasRecord && partner
                    && (side == TargetSide || matching.link(TargetSide, partner).partner != node))
                    addTensorPair(fromSide(side, node, partner));
            }
        }
    }

    struct Candidate
    {
        NodePair groups;
        float overlap = 0; ///< The Jaccard index.
        bool hasSameLabel = false;
    };

    /// The best first. Of groups that hold the same tensors, those with equal labels precede the innermost.
    std::vector<Candidate> listCandidates() const
    {
        std::vector<Candidate> candidates;
        for (const auto &[groups, sharedCount] : m_sharedCounts) {
            const std::size_t unionCount = m_pairCounts[TargetSide].at(groups[TargetSide])
                + m_pairCounts[BenchSide].at(groups[BenchSide]) - sharedCount;
            const float overlap = static_cast<float>(sharedCount) / static_cast<float>(unionCount);
            if (overlap >= minGroupOverlap)
                candidates.push_back({groups, overlap, getLabel(TargetSide, groups) == getLabel(BenchSide, groups)});
        }
        std::ranges::stable_sort(candidates, std::greater(), [](const Candidate &candidate) {
            return std::tuple(candidate.overlap, candidate.hasSameLabel);
        });
        return candidates;
    }

private:
    std::string_view getLabel(Side side, const NodePair &groups) const
    {
        return m_dumps[side]->strings[m_dumps[side]->nodes[groups[side]].operation];
    }

    void addTensorPair(const NodePair &tensors)
    {
        PerSide<std::vector<NodeId>> groups;
        for (const Side side : bothSides) {
            NodeId group = m_dumps[side]->tree.parent(tensors[side]);
            for (int level = 0; group && level < maxAncestorCount; ++level, group = m_dumps[side]->tree.parent(group)) {
                if (!m_matching.link(side, group).partner) {
                    groups[side].push_back(group);
                    ++m_pairCounts[side][group];
                }
            }
        }
        for (const NodeId targetGroup : groups[TargetSide]) {
            for (const NodeId benchGroup : groups[BenchSide])
                ++m_sharedCounts[{targetGroup, benchGroup}];
        }
    }

    PerSide<const Dump *> m_dumps;
    const NodeMatching &m_matching;
    PerSide<std::map<NodeId, std::size_t>> m_pairCounts;
    std::map<NodePair, std::size_t> m_sharedCounts; ///< Children precede their group.
};

} // namespace

void pairTensorGroups(const Dump &target, const Dump &bench, NodeMatching &matching)
{
    pairGroupsByName(target, bench, matching);
    for (const GroupOverlaps::Candidate &candidate : GroupOverlaps(target, bench, matching).listCandidates())
        matching.pair(candidate.groups, PairReason::Structure, candidate.overlap, false);
}

} // namespace driftscope::pairing
