// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/FusedWeights.h"

#include "compare/named/checkpoints/TensorSamples.h"
#include "model/NamedValues.h"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <optional>
#include <ranges>

namespace driftscope::pairing {
namespace {

constexpr std::size_t maxFusionCandidateCount = 8;
constexpr std::int64_t maxHeadSize = 256;

struct FusedLayout
{
    std::int64_t blockCount = 1;
    double agreement = 0;
};

/// The fused tensors of one module in all layers.
struct LayoutGroup
{
    std::vector<NodeId> wholes;
    std::map<std::int64_t, std::size_t> weightCountByBlockCount;
};

std::vector<std::string_view> listPartModules(std::string_view wholeModule)
{
    if (wholeModule == "qkv_proj")
        return {"q_proj", "k_proj", "v_proj"};
    if (wholeModule == "gate_up_proj")
        return {"gate_proj", "up_proj"};
    return {};
}

class FusionSearch
{
public:
    FusionSearch(TensorPairing &pairing, Side wholeSide, BlockCounts &blockCounts)
        : m_pairing(pairing)
        , m_wholeSide(wholeSide)
        , m_partSide(opposite(wholeSide))
        , m_blockCounts(blockCounts[wholeSide])
    {
        const Dump &dump = pairing.getDump(m_partSide);
        for (const NodeId node : pairing.listFreeTensors(m_partSide)) {
            const TensorName &name = pairing.getName(m_partSide, node);
            const NodeId module = dump.tree.parent(node);
            m_siblings[name.makeKey(1)][module ? dump.tree.parent(module) : NodeId()].push_back(node);
            if (name.hasWord("experts") && !name.indices.empty()) {
                TensorName stacked = name;
                stacked.indices.pop_back();
                m_experts[stacked.makeKey(1)].push_back(node);
            }
        }
    }

    void pairByName(NodeId whole)
    {
        const TensorName &name = m_pairing.getName(m_wholeSide, whole);
        std::vector<std::string_view> modules = listPartModules(name.getModule());
        if (name.hasWord("experts") && m_pairing.getShape(m_wholeSide, whole).dimensions.size() == 3) {
            pairStackedExperts(whole, modules);
            pairStackedExperts(whole, {name.getModule()});
            return;
        }
        for (const std::vector<NodeId> &siblings :
             modules.empty() ? std::vector<std::vector<NodeId>>() : findSiblingGroups(whole)) {
            std::vector<NodeId> parts;
            for (const std::string_view module : modules) {
                const auto found = std::ranges::find(
                    siblings, module, [&](NodeId node) { return m_pairing.getName(m_partSide, node).getModule(); });
                if (found != siblings.end())
                    parts.push_back(*found);
            }
            if (parts.size() == modules.size() && fitsWhole(whole, parts)
                && name.hasWord("shared_experts")
                    == m_pairing.getName(m_partSide, parts.front()).hasWord("shared_experts"))
                return fuseInLayout(whole, parts, selectLayout(whole, parts, listExpectedBlockCounts(whole, parts)),
                                    0.95F);
        }
    }

    /// A framework reads every layer's weight and bias in one layout, so a tensor in another layout is a fault.
    void applyMostFrequentLayouts()
    {
        for (const auto &[key, group] : m_layoutGroups) {
            if (group.weightCountByBlockCount.empty())
                continue;
            // Of equally frequent layouts, the last is interleaved.
            const auto counts = group.weightCountByBlockCount | std::views::reverse;
            const std::int64_t blockCount
                = std::ranges::max_element(counts, {}, [](const auto &entry) { return entry.second; })->first;
            for (const NodeId whole : group.wholes)
                m_blockCounts[whole] = blockCount;
            if (blockCount == 1)
                checkConcatenatedQkv(m_pairing, m_wholeSide, group.wholes.front());
        }
    }

    void pairByElements(NodeId whole)
    {
        for (const std::vector<NodeId> &siblings : findSiblingGroups(whole)) {
            for (unsigned subset = 1; siblings.size() <= maxFusionCandidateCount && subset < 1U << siblings.size();
                 ++subset) {
                std::vector<NodeId> parts;
                for (std::size_t index = 0; index < siblings.size(); ++index) {
                    if ((subset >> index & 1) != 0)
                        parts.push_back(siblings[index]);
                }
                if (parts.size() < 2 || parts.size() > 3 || !fitsWhole(whole, parts))
                    continue;
                const auto getOrder = [&](NodeId part) { return std::pair(findPartIndex(part), part); };
                std::ranges::sort(parts, {}, getOrder);
                do {
                    const FusedLayout layout = selectLayout(whole, parts, listBlockCounts(listRowCounts(parts)));
                    if (layout.agreement == 1) {
                        checkPartOrder(whole, parts);
                        return fuseInLayout(whole, parts, layout, 0.9F);
                    }
                } while (std::ranges::next_permutation(parts, {}, getOrder).found);
            }
        }
    }

private:
    /// The free tensors of each module that has the layer number and the parameter name of @p whole.
    std::vector<std::vector<NodeId>> findSiblingGroups(NodeId whole)
    {
        std::vector<std::vector<NodeId>> groups;
        for (const auto &[owner, siblings] : m_siblings[m_pairing.getName(m_wholeSide, whole).makeKey(1)]) {
            if (groups.size() == maxFusionCandidateCount)
                break;
            if (siblings.size() <= 8 * maxFusionCandidateCount)
                groups.push_back(siblings);
        }
        return groups;
    }

    void pairStackedExperts(NodeId whole, const std::vector<std::string_view> &modules)
    {
        // Name order is expert order, and has gate before up.
        std::vector<NodeId> parts;
        for (const NodeId node : m_experts[m_pairing.getName(m_wholeSide, whole).makeKey(1)]) {
            if (std::ranges::contains(modules, m_pairing.getName(m_partSide, node).getModule()))
                parts.push_back(node);
        }
        if (!parts.empty() && fitsWhole(whole, parts))
            fuse(whole, parts, 1, 0.95F);
    }

    std::vector<std::int64_t> listRowCounts(const std::vector<NodeId> &parts) const
    {
        std::vector<std::int64_t> rowCounts;
        rowCounts.reserve(parts.size());
        for (const NodeId part : parts)
            rowCounts.push_back(m_pairing.getShape(m_partSide, part).dimensions.front());
        return rowCounts;
    }

    bool fitsWhole(NodeId whole, const std::vector<NodeId> &parts) const
    {
        const Value &first = m_pairing.getValue(m_partSide, parts.front());
        const std::vector<std::int64_t> &firstDimensions = m_pairing.getShape(m_partSide, parts.front()).dimensions;
        std::int64_t remainingCount = m_pairing.getShape(m_wholeSide, whole).elementCount;
        for (const NodeId part : parts) {
            const Shape &shape = m_pairing.getShape(m_partSide, part);
            if (!m_pairing.matching().isFree(m_partSide, part) || shape.dimensions.empty() || shape.elementCount == 0
                || shape.elementCount > remainingCount || m_pairing.getValue(m_partSide, part).dtype != first.dtype
                || !std::ranges::equal(std::span(shape.dimensions).subspan(1), std::span(firstDimensions).subspan(1)))
                return false;
            remainingCount -= shape.elementCount;
        }
        return remainingCount == 0;
    }

    /// What the framework that reads @p whole expects, so that any other layout is a fault.
    std::vector<std::int64_t> listExpectedBlockCounts(NodeId whole, const std::vector<NodeId> &parts) const
    {
        const Dump &dump = m_pairing.getDump(m_wholeSide);
        const std::string_view name = dump.getName(whole);
        const std::vector<std::int64_t> rowCounts = listRowCounts(parts);
        std::vector<std::int64_t> blockCounts = listBlockCounts(rowCounts);
        if (const Value *attribute = findAttribute(dump, whole, queryGroupsAttribute)) {
            const std::string_view text = dump.strings[attribute->text];
            std::int64_t groupCount = 0;
            std::from_chars(text.data(), text.data() + text.size(), groupCount);
            if (std::ranges::contains(blockCounts, groupCount))
                return {groupCount};
        }
        if (parts.size() == 2 || name.contains("qkv_proj"))
            return {1};
        // Megatron interleaves. One group would mean a single key head, which these sizes rule out.
        if (name.contains("linear_qkv") && blockCounts.size() > 1
            && (rowCounts[0] == rowCounts[1] || rowCounts[1] > maxHeadSize))
            blockCounts.erase(blockCounts.begin());
        return blockCounts;
    }

    /// The first of @p blockCounts with which most sampled elements agree.
    FusedLayout selectLayout(NodeId whole, const std::vector<NodeId> &parts,
                             const std::vector<std::int64_t> &blockCounts) const
    {
        constexpr ConversionTolerance tolerance{0x1p-7, 1e-7};
        FusedLayout best{blockCounts.front()};
        const auto wholeTensor = m_pairing.openTensor(m_wholeSide, whole);
        std::vector<std::unique_ptr<TensorReader>> partTensors;
        std::vector<std::int64_t> partSizes;
        for (const NodeId part : parts) {
            partTensors.push_back(m_pairing.openTensor(m_partSide, part));
            if (!wholeTensor || !partTensors.back())
                return best;
            partSizes.push_back(partTensors.back()->shape().elementCount);
        }
        for (const std::int64_t blockCount : blockCounts) {
            double sum = 0;
            for (std::size_t index = 0; index < parts.size(); ++index)
                sum += measureSampleAgreement(*partTensors[index], *wholeTensor, tolerance,
                                              makePartPositionMap(partSizes, index, blockCount));
            if (const double agreement = sum / static_cast<double>(parts.size()); agreement > best.agreement)
                best = {blockCount, agreement};
            if (best.agreement == 1)
                break;
        }
        return best;
    }

    /// The index of @p part in a qkv or gate-up tensor; unset if its name is neither's part.
    std::optional<std::size_t> findPartIndex(NodeId part) const
    {
        for (const std::string_view wholeModule : {"qkv_proj", "gate_up_proj"}) {
            const std::vector<std::string_view> modules = listPartModules(wholeModule);
            const auto found = std::ranges::find(modules, m_pairing.getName(m_partSide, part).getModule());
            if (found != modules.end())
                return found - modules.begin();
        }
        return std::nullopt;
    }

    /// The elements show the order that @p whole has, and only convention shows the order that it should have.
    void checkPartOrder(NodeId whole, const std::vector<NodeId> &parts)
    {
        const auto getIndex = [&](NodeId part) { return findPartIndex(part); };
        if (std::ranges::all_of(parts, [&](NodeId part) { return getIndex(part).has_value(); })
            && std::ranges::is_sorted(parts, {}, getIndex))
            return;
        std::string names;
        for (const NodeId part : parts)
            names.append(names.empty() ? "" : ", ").append(m_pairing.getDump(m_partSide).getName(part));
        m_pairing.reportAmbiguity(
            TranslatableMessage::tr("%1 holds %2 in this order, and the names do not show that it is the expected one.")
                .arg(m_pairing.getDump(m_wholeSide).getName(whole))
                .arg(names));
    }

    void fuseInLayout(NodeId whole, const std::vector<NodeId> &parts, FusedLayout layout, float confidence)
    {
        fuse(whole, parts, layout.blockCount, confidence);
        const std::string_view name = m_pairing.getDump(m_wholeSide).getName(whole);
        LayoutGroup &group = m_layoutGroups[{replaceIndices(name.substr(0, name.rfind('.'))), listRowCounts(parts)}];
        group.wholes.push_back(whole);
        // A bias is often constant, and then agrees in every layout.
        if (layout.agreement == 1 && m_pairing.getShape(m_wholeSide, whole).dimensions.size() > 1)
            ++group.weightCountByBlockCount[layout.blockCount];
    }

    void fuse(NodeId whole, const std::vector<NodeId> &parts, std::int64_t blockCount, float confidence)
    {
        m_pairing.matching().fuse({m_wholeSide, whole, parts}, confidence);
        m_blockCounts.try_emplace(whole, blockCount);
    }

    TensorPairing &m_pairing;
    Side m_wholeSide;
    Side m_partSide;
    std::map<NodeId, std::int64_t> &m_blockCounts;
    std::map<std::string, std::map<NodeId, std::vector<NodeId>>> m_siblings;
    std::map<std::string, std::vector<NodeId>> m_experts;
    /// By the module's name pattern and the row counts of the parts.
    std::map<std::pair<std::string, std::vector<std::int64_t>>, LayoutGroup> m_layoutGroups;
};

void searchFusions(TensorPairing &pairing, BlockCounts &blockCounts, void (FusionSearch::*pairWhole)(NodeId))
{
    for (const Side wholeSide : bothSides) {
        FusionSearch search(pairing, wholeSide, blockCounts);
        for (const NodeId whole : pairing.listFreeTensors(wholeSide))
            (search.*pairWhole)(whole);
        search.applyMostFrequentLayouts();
    }
}

} // namespace

void pairFusedWeightsByName(TensorPairing &pairing, BlockCounts &blockCounts)
{
    searchFusions(pairing, blockCounts, &FusionSearch::pairByName);
}

void pairFusedWeightsByElements(TensorPairing &pairing, BlockCounts &blockCounts)
{
    searchFusions(pairing, blockCounts, &FusionSearch::pairByElements);
}

void checkConcatenatedQkv(TensorPairing &pairing, Side side, NodeId node)
{
    const Dump &dump = pairing.getDump(side);
    const Value *groupCount = findAttribute(dump, node, queryGroupsAttribute);
    if (!dump.getName(node).contains("linear_qkv") || (groupCount && dump.strings[groupCount->text] == "1"))
        return;
    pairing.reportAmbiguity(TranslatableMessage::tr("%1 concatenates its parts, which is correct only if the model has "
                                                    "a single key head. Check num_query_groups.")
                                .arg(dump.getName(node)));
}

std::vector<std::int64_t> listBlockCounts(std::span<const std::int64_t> rowCounts)
{
    constexpr std::int64_t maxBlockCount = 256;
    std::int64_t divisor = 0;
    for (const std::int64_t rowCount : rowCounts)
        divisor = std::gcd(divisor, rowCount);
    std::vector<std::int64_t> blockCounts;
    for (std::int64_t blockCount = 1; blockCount <= maxBlockCount; ++blockCount) {
        if (divisor % blockCount == 0)
            blockCounts.push_back(blockCount);
    }
    return blockCounts;
}

} // namespace driftscope::pairing
