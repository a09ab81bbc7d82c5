// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/RenamedTensors.h"

#include "base/Hash.h"
#include "compare/metrics/ValueReader.h"
#include "compare/named/checkpoints/TensorSamples.h"

#include <algorithm>
#include <bit>
#include <list>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace driftscope::pairing {
namespace {

/// The signs of the leading elements, which rounding to another dtype keeps.
std::uint64_t readSignPattern(const TensorReader &tensor)
{
    constexpr double minMagnitude = 1e-7; // Smaller numbers are zero in float16.
    std::vector<double> elements(static_cast<std::size_t>(std::min<std::int64_t>(tensor.shape().elementCount, 64)));
    readAsDoubles(tensor, 0, elements);
    std::uint64_t pattern = 0;
    for (const double element : elements)
        pattern = pattern << 1 | (element < -minMagnitude ? 1 : 0);
    return pattern;
}

struct EqualTensors
{
    NodePair nodes;
    bool isDistinct = true; ///< No other renamed tensor of its layer has the same elements.
};

class RenamedTensorSearch
{
public:
    explicit RenamedTensorSearch(TensorPairing &pairing)
        : m_pairing(pairing)
    {
    }

    void pairTensors()
    {
        std::vector<EqualTensors> equalTensors = findEqualTensors();
        markIndistinctTensors(equalTensors);
        const std::map<std::string, NodePair> renamings = findMostFrequentRenamings(equalTensors);
        std::map<std::pair<std::string, std::string>, NodeId> benchNodes; // By layer and pattern.
        for (const NodeId node : m_pairing.listFreeTensors(BenchSide))
            benchNodes.try_emplace({getLayer(BenchSide, node), makePattern(BenchSide, node)}, node);
        for (const EqualTensors &equal : equalTensors) {
            const auto renaming = renamings.find(makePattern(TargetSide, equal.nodes[TargetSide]));
            if (renaming == renamings.end())
                continue;
            const auto bench = benchNodes.find(
                {getLayer(BenchSide, equal.nodes[BenchSide]), makePattern(BenchSide, renaming->second[BenchSide])});
            if (bench != benchNodes.end())
                pairNodes({equal.nodes[TargetSide], bench->second});
        }
        for (const EqualTensors &equal : equalTensors)
            pairNodes(equal.nodes);
        checkRenamings(renamings);
    }

private:
    void pairNodes(const NodePair &nodes) { m_pairing.matching().pair(nodes, PairReason::Parameters, 0.9F, false); }

    std::string getLayer(Side side, NodeId node) const
    {
        const std::vector<std::string> &indices = m_pairing.getName(side, node).indices;
        return indices.empty() ? std::string() : indices.front();
    }

    /// The name without its layer number.
    std::string makePattern(Side side, NodeId node) const
    {
        std::string pattern = replaceIndices(m_pairing.getDump(side).getName(node));
        for (const std::string &index : m_pairing.getName(side, node).indices | std::views::drop(1))
            pattern.append("/").append(index);
        return pattern;
    }

    /// In the target's name order.
    std::vector<EqualTensors> findEqualTensors() const
    {
        std::map<std::pair<std::int64_t, std::uint64_t>, PerSide<std::list<NodeId>>> buckets;
        for (const Side side : bothSides) {
            for (const NodeId node : m_pairing.listFreeTensors(side)) {
                if (const auto tensor = m_pairing.openTensor(side, node))
                    buckets[{tensor->shape().elementCount, readSignPattern(*tensor)}][side].push_back(node);
            }
        }
        std::vector<EqualTensors> equalTensors;
        for (auto &[key, nodes] : buckets) {
            for (const NodeId target : nodes[TargetSide]) {
                if (const NodeId bench = takeEqualTensor(target, nodes[BenchSide]))
                    equalTensors.push_back({{target, bench}});
            }
        }
        std::ranges::sort(equalTensors, {}, &EqualTensors::nodes);
        return equalTensors;
    }

    /// Removes the first of the bench's @p candidates that has the elements of @p target, and returns it.
    NodeId takeEqualTensor(NodeId target, std::list<NodeId> &candidates) const
    {
        constexpr std::size_t maxCandidateCount = 32;
        const std::string layer = getLayer(TargetSide, target);
        const auto targetTensor = m_pairing.openTensor(TargetSide, target);
        std::size_t candidateCount = 0;
        for (auto bench = candidates.begin();
             targetTensor && bench != candidates.end() && candidateCount++ < maxCandidateCount; ++bench) {
            // Equal weights in another layer are a fault, and not a new name.
            const std::string benchLayer = getLayer(BenchSide, *bench);
            if (!layer.empty() && !benchLayer.empty() && layer != benchLayer)
                continue;
            const auto benchTensor = m_pairing.openTensor(BenchSide, *bench);
            if (benchTensor
                && measureSampleAgreement(*targetTensor, *benchTensor,
                                          getConversionTolerance(targetTensor->dtype(), benchTensor->dtype()))
                    == 1) {
                const NodeId node = *bench;
                candidates.erase(bench);
                return node;
            }
        }
        return {};
    }

    /// Tensors with the same elements, such as untrained norms, pair in any order.
    void markIndistinctTensors(std::vector<EqualTensors> &equalTensors) const
    {
        std::map<std::pair<std::string, std::uint64_t>, EqualTensors *> firstBySample;
        for (EqualTensors &equal : equalTensors) {
            const auto tensor = m_pairing.openTensor(TargetSide, equal.nodes[TargetSide]);
            const std::vector<double> sample = tensor ? readSample(*tensor) : std::vector<double>();
            auto hash
                = static_cast<std::uint64_t>(m_pairing.getShape(TargetSide, equal.nodes[TargetSide]).elementCount);
            for (const double element : sample)
                hash = mixHash(hash, std::bit_cast<std::uint64_t>(element));
            const auto [first, isNew]
                = firstBySample.try_emplace({getLayer(TargetSide, equal.nodes[TargetSide]), hash}, &equal);
            if (!isNew)
                equal.isDistinct = first->second->isDistinct = false;
        }
    }

    /// The words of a name between dots and underscores, and its numbers after the layer's.
    std::set<std::string_view> listNameParts(Side side, NodeId node) const
    {
        const TensorName &name = m_pairing.getName(side, node);
        std::set<std::string_view> parts;
        for (const std::string &index : name.indices | std::views::drop(1))
            parts.insert(index);
        for (const std::string &word : name.words) {
            for (const auto part : std::views::split(word, '_'))
                parts.emplace(part);
        }
        return parts;
    }

    std::ptrdiff_t countSharedNameParts(NodeId target, NodeId bench) const
    {
        const std::set<std::string_view> benchParts = listNameParts(BenchSide, bench);
        return std::ranges::count_if(listNameParts(TargetSide, target),
                                     [&](std::string_view part) { return benchParts.contains(part); });
    }

    /// By the target's pattern, a pair with the bench's most frequent pattern. Of equally frequent patterns, the most
    /// similar wins, and then that of the first layer.
    std::map<std::string, NodePair> findMostFrequentRenamings(const std::vector<EqualTensors> &equalTensors) const
    {
        std::map<PerSide<std::string>, std::size_t> counts;
        std::map<std::string, std::pair<std::size_t, std::ptrdiff_t>> bestScores;
        std::map<std::string, NodePair> renamings;
        for (const auto &[nodes, isDistinct] : equalTensors) {
            if (!isDistinct)
                continue;
            const std::string pattern = makePattern(TargetSide, nodes[TargetSide]);
            const std::pair score(++counts[{pattern, makePattern(BenchSide, nodes[BenchSide])}],
                                  countSharedNameParts(nodes[TargetSide], nodes[BenchSide]));
            if (score > bestScores[pattern]) {
                bestScores[pattern] = score;
                renamings[pattern] = nodes;
            }
        }
        return renamings;
    }

    /// Whether the names of two pairs are more alike than they would be with their partners exchanged.
    bool namesRuleOutExchange(const NodePair &first, const NodePair &second) const
    {
        return countSharedNameParts(first[TargetSide], first[BenchSide])
            + countSharedNameParts(second[TargetSide], second[BenchSide])
            > countSharedNameParts(first[TargetSide], second[BenchSide])
            + countSharedNameParts(second[TargetSide], first[BenchSide]);
    }

    void checkRenamings(const std::map<std::string, NodePair> &renamings)
    {
        constexpr std::size_t maxCheckedCount = 512; // The check is quadratic, so a larger group is ambiguous.
        std::map<std::pair<bool, std::vector<std::int64_t>>, std::vector<NodePair>> groups;
        for (const NodePair &nodes : renamings | std::views::values) {
            std::vector<NodePair> &group = groups[{getLayer(TargetSide, nodes[TargetSide]).empty(),
                                                   m_pairing.getShape(TargetSide, nodes[TargetSide]).dimensions}];
            const auto other = std::ranges::find_if(group, [&](const NodePair &candidate) {
                return group.size() >= maxCheckedCount || !namesRuleOutExchange(candidate, nodes);
            });
            if (other != group.end()) {
                const Dump &dump = m_pairing.getDump(TargetSide);
                return m_pairing.reportAmbiguity(
                    TranslatableMessage::tr("%1 and %2 have one shape and pair only by their elements, so they may be "
                                            "exchanged. Pair them with a mapping (-dm or -cm).")
                        .arg(dump.getName((*other)[TargetSide]))
                        .arg(dump.getName(nodes[TargetSide])));
            }
            group.push_back(nodes);
        }
    }

    TensorPairing &m_pairing;
};

} // namespace

void pairRenamedTensors(TensorPairing &pairing)
{
    if (!pairing.listFreeTensors(TargetSide).empty() && !pairing.listFreeTensors(BenchSide).empty())
        RenamedTensorSearch(pairing).pairTensors();
}

} // namespace driftscope::pairing
