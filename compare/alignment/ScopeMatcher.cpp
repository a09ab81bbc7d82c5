// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/ScopeMatcher.h"

#include "compare/alignment/FusedProjections.h"
#include "compare/alignment/KeyedPairs.h"

#include <tsl/robin_map.h>

#include <algorithm>

namespace driftscope::pairing {
namespace {

/// After this many rounds of looking through the largest modules, all are looked through at once.
constexpr int maxOpeningRounds = 24;

class ScopeMatcher
{
public:
    ScopeMatcher(const MatchScorer &scorer, NodeMatching &matching, const TaskContext &task)
        : m_scorer(scorer)
        , m_matching(matching)
        , m_task(task)
        , m_benchPlaces(matching.dump(BenchSide).nodes.size())
    {
    }

    void run()
    {
        pairModulesIn({});
        pairModulesInNewScopes();
        pairStrayModules();
        pairModulesInNewScopes();
        pairCallsIn({});
        for (std::size_t next = 0; next < m_matching.scopes().size();) { // Pairing adds scopes.
            pairModulesInNewScopes();
            pairCallsIn(NodePair(m_matching.scopes()[next++]));
        }
        m_matching.pairGradients();
        pairOrphansByName();
    }

private:
    const Dump &dump(Side side) const { return m_matching.dump(side); }
    const NodeFeatureTable &profile(Side side) const { return m_scorer.profile(side); }
    bool isModule(Side side, NodeId node) const { return profile(side)[node].module != 0; }

    bool isCandidate(Side side, NodeId node) const
    {
        return m_matching.isFree(side, node) && m_matching.isLeader(side, node)
            && dump(side).nodes[node].direction != Direction::Gradient;
    }

    /// Replaces each unpaired node that @p shouldOpen by its children, and those likewise.
    template<typename Predicate>
    bool lookThrough(Side side, std::vector<NodeId> &nodes, Predicate shouldOpen) const
    {
        const auto opens = [&](NodeId node) {
            return !m_matching.link(side, node).partner && !dump(side).tree.children(node).empty() && shouldOpen(node);
        };
        if (std::ranges::none_of(nodes, opens))
            return false;
        std::vector<NodeId> pending(nodes.rbegin(), nodes.rend());
        nodes.clear();
        while (!pending.empty()) {
            const NodeId node = pending.back();
            pending.pop_back();
            const auto children = dump(side).tree.children(node);
            if (opens(node))
                pending.insert(pending.end(), children.rbegin(), children.rend());
            else
                nodes.push_back(node);
        }
        return true;
    }

    NodeLists getChildren(const NodePair &scope) const
    {
        NodeLists lists;
        for (const Side side : bothSides) {
            const auto children = dump(side).tree.children(scope[side]);
            lists[side].assign(children.begin(), children.end());
        }
        return lists;
    }

    NodeLists freeModulesIn(const NodeLists &lists) const
    {
        NodeLists modules;
        for (const Side side : bothSides) {
            std::copy_if(lists[side].begin(), lists[side].end(), std::back_inserter(modules[side]),
                         [&](NodeId node) { return isModule(side, node) && isCandidate(side, node); });
        }
        return modules;
    }

    void pairModulesInNewScopes()
    {
        while (m_modulesDone < m_matching.scopes().size())
            pairModulesIn(NodePair(m_matching.scopes()[m_modulesDone++]));
    }

    void pairModulesIn(const NodePair &scope)
    {
        m_task.throwIfCancelled();
        NodeLists lists = getChildren(scope);
        for (int round = 0;; ++round) {
            for (const Side side : bothSides)
                lookThrough(side, lists[side], [&](NodeId node) { return m_matching.link(side, node).isBarred; });
            if (round == 0)
                pairNamesakes(freeModulesIn(lists), &ModuleFeatures::name);
            pairNamesakes(freeModulesIn(lists), &ModuleFeatures::path);
            const NodeLists unnamed = freeModulesIn(lists);
            if (unnamed[TargetSide].empty() || unnamed[BenchSide].empty())
                return;
            pairMovedModules(unnamed);
            forEachGap(lists, true, [&](const NodeLists &gap) {
                pairInOrder(gap, [&](const NodePair &nodes) { return m_scorer.ofModules(nodes); });
            });
            pairFusedProjections(unnamed, m_scorer, m_matching, m_task);
            if (!openLargestModules(lists, round >= maxOpeningRounds))
                return;
        }
    }

    /// A wrapper is larger than what it wraps, so opening the largest first brings counterparts to one level.
    bool openLargestModules(NodeLists &lists, bool opensAll) const
    {
        const NodeLists modules = freeModulesIn(lists);
        const auto getSize = [&](Side side, NodeId node) {
            const ModuleFeatures &module = profile(side).module(node);
            return std::pair(m_scorer.hasWeights() ? module.weights.count : 0, module.innerModules);
        };
        PerSide<std::pair<double, std::uint32_t>> largest = {};
        for (const Side side : bothSides) {
            for (const NodeId node : modules[side]) {
                if (profile(side).module(node).core)
                    largest[side] = std::max(largest[side], getSize(side, node));
            }
        }
        bool hasOpened = false;
        for (const Side side : bothSides) {
            const bool isOnlySide = largest[opposite(side)].second == 0;
            const bool isLarger = largest[side] > largest[opposite(side)];
            std::vector<NodeId> chosen;
            std::copy_if(modules[side].begin(), modules[side].end(), std::back_inserter(chosen), [&](NodeId node) {
                return isLarger ? getSize(side, node) > largest[opposite(side)]
                                : getSize(side, node) == largest[opposite(side)];
            });
            std::ranges::sort(chosen);
            hasOpened |= lookThrough(side, lists[side], [&](NodeId node) {
                return profile(side).module(node).core
                    && (opensAll || isOnlySide || std::binary_search(chosen.begin(), chosen.end(), node));
            });
        }
        return hasOpened;
    }

    /// Whether the position in a list is all that two modules share, as after an insertion into a Sequential.
    bool isOnlyIndexShared(const NodePair &nodes) const
    {
        return profile(TargetSide).module(nodes[TargetSide]).isNumbered
            && profile(TargetSide)[nodes[TargetSide]].operation != profile(BenchSide)[nodes[BenchSide]].operation
            && !profile(TargetSide).module(nodes[TargetSide]).core && m_scorer.ofModules(nodes).confidence < 0.6F;
    }

    void pairNamesakes(const NodeLists &modules, Key ModuleFeatures::*name)
    {
        const std::vector<NodePair> namesakes = findPairsWithEqualKeys(modules, [&](Side side, NodeId id) {
            const Node &node = dump(side).nodes[id];
            return mixKeys(profile(side).module(id).*name,
                           static_cast<Key>(node.direction) * 2 + Key(node.isRecomputed));
        });
        const bool indicesShifted
            = std::ranges::any_of(namesakes, [&](const NodePair &nodes) { return isOnlyIndexShared(nodes); });
        for (const NodePair &nodes : namesakes) {
            const bool isInDoubt = indicesShifted && profile(TargetSide).module(nodes[TargetSide]).isNumbered;
            if (!isInDoubt && !m_scorer.isWrapperOfPartner(nodes))
                m_matching.pair(nodes, PairReason::SameName, 1);
        }
    }

    /// Weights that only one module of each side holds identify it even if it runs at another point.
    void pairMovedModules(const NodeLists &modules)
    {
        const auto getAnchor = [&](Side side, NodeId node) {
            const bool isDistinctive = profile(side).module(node).weights.min < 0 && !profile(side).module(node).core;
            return isDistinctive ? m_scorer.sequenceItem(side, node).anchor : 0;
        };
        tsl::robin_map<Key, int> counts;
        for (const Side side : bothSides) {
            for (const NodeId node : modules[side])
                counts[getAnchor(side, node)] += dump(side).nodes[node].call == 0 ? 1 : 0;
        }
        for (const NodePair &nodes : findPairsWithEqualKeys(modules, getAnchor)) {
            const MatchScore matchScore = m_scorer.ofModules(nodes);
            if (matchScore.reason == PairReason::Parameters && counts[getAnchor(TargetSide, nodes[TargetSide])] == 2)
                m_matching.pair(nodes, matchScore.reason, matchScore.confidence);
        }
    }

    /// Modules with one path whose parents did not pair, as when one dump has lost its hierarchy.
    void pairStrayModules()
    {
        const auto isStray = [&](Side side, NodeId node) { return isModule(side, node) && isCandidate(side, node); };
        pairNamesakes(selectNodes(m_matching, isStray), &ModuleFeatures::path);
    }

    /// Backward and gradient nodes whose forward call one dump lacks have only their name to go by.
    void pairOrphansByName()
    {
        const NodeLists orphans = selectNodes(m_matching, [&](Side side, NodeId node) {
            return dump(side).nodes[node].direction != Direction::Forward && m_matching.isFree(side, node);
        });
        const auto getName = [&](Side side, NodeId node) { return getKey(dump(side).getName(node)); };
        for (const NodePair &nodes : findPairsWithEqualKeys(orphans, getName)) {
            if (!dump(TargetSide).nodes[nodes[TargetSide]].forward || !dump(BenchSide).nodes[nodes[BenchSide]].forward)
                m_matching.pair(nodes, PairReason::SameName, 0.7F, false);
        }
    }

    void pairCallsIn(const NodePair &scope)
    {
        m_task.throwIfCancelled();
        NodeLists lists = getChildren(scope);
        for (const Side side : bothSides)
            lookThrough(side, lists[side], [&](NodeId node) { return isModule(side, node); });
        const auto computeMatchScore = [&](const NodePair &nodes) {
            MatchScore matchScore = m_scorer.ofCalls(nodes);
            const auto isOwn = [&](Side side) { return dump(side).tree.parent(nodes[side]) == scope[side]; };
            if (matchScore.score > 0 && !(isOwn(TargetSide) && isOwn(BenchSide))) {
                matchScore.score *= matchScore.neighboursNeeded > 0 ? 0 : 0.9F;
                matchScore.confidence *= 0.9F;
            }
            return matchScore;
        };
        forEachGap(lists, false, [&](const NodeLists &gap) { pairInOrder(gap, computeMatchScore); });
        if (scope[TargetSide] && lists[TargetSide].size() == 1 && lists[BenchSide].size() == 1)
            pairOnlyCalls({lists[TargetSide].front(), lists[BenchSide].front()});
    }

    /// The one call inside each of two paired modules does the module's work, whatever it is named.
    void pairOnlyCalls(const NodePair &nodes)
    {
        if (isCandidate(TargetSide, nodes[TargetSide]) && isCandidate(BenchSide, nodes[BenchSide])
            && !isModule(TargetSide, nodes[TargetSide]) && m_scorer.areComparable(nodes)
            && isKnownAndEqual(profile(TargetSide)[nodes[TargetSide]].shapes,
                               profile(BenchSide)[nodes[BenchSide]].shapes))
            m_matching.pair(nodes, PairReason::Structure, 0.6F);
    }

    /// Calls @p visit with the free modules, or calls, between each two pairs that are in order on both sides.
    template<typename Visitor>
    void forEachGap(const NodeLists &lists, bool wantsModules, Visitor visit)
    {
        const std::vector<NodeId> &bench = lists[BenchSide];
        for (std::size_t position = 0; position < bench.size(); ++position)
            m_benchPlaces[bench[position]] = static_cast<std::uint32_t>(position);
        std::vector<Match> anchors;
        for (std::size_t position = 0; position < lists[TargetSide].size(); ++position) {
            const NodeMatch &link = m_matching.link(TargetSide, lists[TargetSide][position]);
            const std::size_t itemIndex
                = link.partner && !link.isSecondary ? m_benchPlaces[link.partner] : bench.size();
            if (itemIndex < bench.size() && bench[itemIndex] == link.partner)
                anchors.push_back({position, itemIndex});
        }
        anchors = findLongestOrderedSubset(anchors);
        anchors.push_back({lists[TargetSide].size(), bench.size()});

        Match position = {};
        NodeLists gap;
        for (const Match &anchor : anchors) {
            for (const Side side : bothSides) {
                gap[side].clear();
                for (; position[side] < anchor[side]; ++position[side]) {
                    const NodeId node = lists[side][position[side]];
                    if (isModule(side, node) == wantsModules && isCandidate(side, node))
                        gap[side].push_back(node);
                }
            }
            if (!gap[TargetSide].empty() && !gap[BenchSide].empty())
                visit(gap);
        }
    }

    template<typename LikenessOf>
    void pairInOrder(const NodeLists &gap, LikenessOf computeMatchScore)
    {
        for (const Side side : bothSides) {
            m_items[side].clear();
            for (const NodeId node : gap[side])
                m_items[side].push_back(m_scorer.sequenceItem(side, node));
        }
        const auto getNodesAt = [&](const Match &match) { return NodePair{gap[0][match[0]], gap[1][match[1]]}; };
        const std::vector<Match> matches = diffSequences(
            m_items, [&](const Match &match) { return computeMatchScore(getNodesAt(match)).score; }, m_task);

        std::vector<std::pair<NodePair, MatchScore>> doubtful;
        const Match end = {gap[0].size(), gap[1].size()};
        for (std::size_t index = 0; index < matches.size(); ++index) {
            const Match &match = matches[index];
            const Match afterPrevious
                = index == 0 ? Match{} : Match{matches[index - 1][0] + 1, matches[index - 1][1] + 1};
            const Match next = index + 1 == matches.size() ? end : matches[index + 1];
            const int neighbours = int(afterPrevious == match) + int(Match{match[0] + 1, match[1] + 1} == next);
            const NodePair nodes = getNodesAt(match);
            const MatchScore matchScore = computeMatchScore(nodes);
            if (matchScore.neighboursNeeded == 0)
                m_matching.pair(nodes, matchScore.reason, matchScore.confidence);
            else if (neighbours >= matchScore.neighboursNeeded)
                doubtful.emplace_back(nodes, matchScore);
        }
        // A fused projection explains a difference in shape better than a doubtful pair does.
        if (matches.size() < std::max(end[0], end[1]))
            pairFusedProjections(gap, m_scorer, m_matching, m_task);
        for (const auto &[nodes, matchScore] : doubtful)
            m_matching.pair(nodes, matchScore.reason, matchScore.confidence);
    }

    const MatchScorer &m_scorer;
    NodeMatching &m_matching;
    const TaskContext &m_task;
    std::size_t m_modulesDone = 0; ///< How many of the scopes have had their modules paired.
    Table<NodeId, std::uint32_t> m_benchPlaces;
    PerSide<std::vector<SequenceItem>> m_items;
};

} // namespace

void inferPairs(const MatchScorer &scorer, NodeMatching &matching, const TaskContext &task)
{
    ScopeMatcher(scorer, matching, task).run();
}

} // namespace driftscope::pairing
