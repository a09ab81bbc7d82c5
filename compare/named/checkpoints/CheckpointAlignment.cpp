// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/CheckpointAlignment.h"

#include "compare/alignment/ExplicitRules.h"
#include "compare/alignment/NameTranslators.h"
#include "compare/alignment/PairLayout.h"
#include "compare/alignment/Similarity.h"
#include "compare/metrics/MissingStatistics.h"
#include "compare/named/checkpoints/FusedWeights.h"
#include "compare/named/checkpoints/GroupPairing.h"
#include "compare/named/checkpoints/LayerOffset.h"
#include "compare/named/checkpoints/QkvLayout.h"
#include "compare/named/checkpoints/RecordedParameters.h"
#include "compare/named/checkpoints/RenamedTensors.h"
#include "model/Derive.h"
#include "model/InputKind.h"
#include "model/NamedValues.h"

#include <algorithm>
#include <limits>
#include <ranges>

namespace driftscope {
namespace {

using namespace pairing;

bool isEmbeddingOrHead(const TensorName &name)
{
    return name.getLeaf() == "weight" && (name.getModule() == "embed_tokens" || name.getModule() == "lm_head");
}

class CheckpointAligner
{
public:
    CheckpointAligner(const PerSide<std::shared_ptr<Dump>> &dumps, const TensorSource &tensors, const TaskContext &task)
        : m_dumps(dumps)
        , m_task(task)
        , m_matching(*dumps[TargetSide], *dumps[BenchSide])
        , m_pairing(m_matching, tensors, task)
    {
    }

    void shiftLayers(Side side, std::size_t layerOffset)
    {
        if (layerOffset == 0)
            return;
        m_hasShiftedLayers = true;
        m_pairing.shiftLayerIndices(side, layerOffset);
        m_alignment.diagnostics.push_back(
            {Severity::Info, m_dumps[side]->sources.front().file,
             TranslatableMessage::tr("Compared as a pipeline stage that starts at layer %1 of the checkpoint.")
                 .arg(layerOffset)});
    }

    Alignment buildAlignment(const Mapping &mapping) &&
    {
        if (!m_dumps[BenchSide]->sources.empty()) {
            pairByMapping(mapping);
            pairByNames();
            pairFusedWeightsByName(m_pairing, m_blockCounts);
            try {
                pairRenamedTensors(m_pairing);
                pairFusedWeightsByElements(m_pairing, m_blockCounts);
                for (const Side side : bothSides)
                    m_partnerLayouts[side] = findInterleavedPartners(m_pairing, side);
            } catch (const Error &error) {
                m_alignment.diagnostics.push_back(error.diagnostic());
            }
            if (!m_pairing.getAmbiguity().empty())
                m_alignment.diagnostics.push_back({Severity::Error, {}, m_pairing.getAmbiguity()});
            pairByShapes();
            for (const Side side : bothSides) {
                findTiedTensors(side);
                if (m_dumps[opposite(side)]->level == parametersLevel)
                    skipTensors(
                        side, [](std::string_view, std::size_t) { return true; },
                        TranslatableMessage::tr("%1 %{tensor|tensors} of the checkpoint, such as %2, %{1:is|are} not "
                                                "in the dump and %{1:was|were} not compared."));
            }
            pairTensorGroups(*m_dumps[TargetSide], *m_dumps[BenchSide], m_matching);
        }
        layOutPairs(m_matching, m_alignment);
        addRows();
        m_alignment.target = m_dumps[TargetSide];
        m_alignment.bench = m_dumps[BenchSide];
        return std::move(m_alignment);
    }

private:
    std::string getFullName(Side side, NodeId node) const { return std::string(m_dumps[side]->getName(node)); }

    void pairByMapping(const Mapping &mapping)
    {
        if (mapping.empty())
            return;
        Mapping namedPairs;
        namedPairs.rows = mapping.rows;
        namedPairs.savedPairs = mapping.savedPairs;
        namedPairs.manualPairs = mapping.manualPairs;
        m_alignment.diagnostics.append_range(applyMapping(namedPairs, m_matching, m_task).diagnostics);
        // Below two groups that were paired explicitly, equal names pair.
        for (std::size_t index = 0; index < m_matching.scopes().size();
             ++index) { // NOLINT(modernize-loop-convert): it grows.
            const NodePair groups = m_matching.scopes()[index];
            std::map<std::string_view, NodePair> children;
            for (const Side side : bothSides) {
                for (const NodeId child : m_dumps[side]->tree.children(groups[side]))
                    children[m_dumps[side]->strings[m_dumps[side]->nodes[child].operation]][side] = child;
            }
            for (const auto &[label, nodes] : children) {
                if (nodes[TargetSide] && nodes[BenchSide])
                    m_matching.pair(nodes, PairReason::Mapping, 1);
            }
        }
        const LayerTranslator layers(*m_dumps[TargetSide], *m_dumps[BenchSide], mapping.layers);
        const CellTranslator cells(mapping.cells);
        m_pairing.pairUniqueKeys(
            [&](Side side, NodeId node) {
                std::string name = getFullName(side, node);
                if (side == BenchSide)
                    return name;
                std::string translated = cells.translate(layers.translate(name).name).name;
                return translated == name ? std::string() : translated;
            },
            PairReason::Mapping, 1);
    }

    void pairByNames()
    {
        if (!m_hasShiftedLayers)
            m_pairing.pairUniqueKeys([&](Side side, NodeId node) { return getFullName(side, node); },
                                     PairReason::SameName, 1);
        const auto hasTrainingState = [&](Side side) {
            return std::ranges::any_of(m_dumps[side]->nodes, [&](const Node &node) {
                return isTrainingState(m_dumps[side]->strings[node.name]);
            });
        };
        for (const Side side : bothSides) {
            if (!hasTrainingState(opposite(side)))
                skipTensors(
                    side, [](std::string_view name, std::size_t) { return isTrainingState(name); },
                    TranslatableMessage::tr("%1 %{tensor|tensors} of training state, such as %2, %{1:is|are} on one "
                                            "side only and %{1:was|were} not compared."));
        }
        for (const std::size_t wordCount : {std::numeric_limits<std::size_t>::max(), 4UZ, 3UZ, 2UZ}) {
            m_pairing.pairUniqueKeys(
                [&](Side side, NodeId node) { return m_pairing.getName(side, node).makeKey(wordCount); },
                PairReason::Equivalent, 0.95F);
        }
        for (const Side side : bothSides)
            skipTensors(side, isDerivedBuffer,
                        TranslatableMessage::tr("%1 derived %{buffer|buffers}, such as %2, %{1:is|are} on one side "
                                                "only and %{1:was|were} not compared."));
    }

    /// The key ignores the order of the dimensions, so that a transposed tensor still finds its partner.
    void pairByShapes()
    {
        const auto makeShapeKey = [&](Side side, NodeId node) {
            std::vector<std::int64_t> dimensions = m_pairing.getShape(side, node).dimensions;
            std::ranges::sort(dimensions);
            return makeShape(dimensions).text;
        };
        m_pairing.pairUniqueKeys(
            [&](Side side, NodeId node) { return m_pairing.getName(side, node).makeKey(1) + makeShapeKey(side, node); },
            PairReason::Structure, 0.7F);
        const auto isOnlyTensor
            = [&](Side side) { return std::ranges::count(m_dumps[side]->nodes, true, &Node::hasRecord) == 1; };
        if (isOnlyTensor(TargetSide) && isOnlyTensor(BenchSide))
            m_pairing.pairUniqueKeys([](Side, NodeId) { return std::string("tensor"); }, PairReason::Structure, 1);
    }

    void skipTensors(Side side, bool (*isSkipped)(std::string_view name, std::size_t axisCount),
                     TranslatableMessage message)
    {
        std::vector<NodeId> nodes = m_pairing.listFreeTensors(side);
        std::erase_if(nodes, [&](NodeId node) {
            return !isSkipped(m_dumps[side]->getName(node), m_pairing.getShape(side, node).dimensions.size());
        });
        for (const NodeId node : nodes)
            m_matching.bar(side, node, PairReason::Mapping);
        if (!nodes.empty()) {
            m_alignment.diagnostics.push_back(
                {Severity::Info, m_dumps[side]->sources.front().file,
                 std::move(message).arg(nodes.size()).arg(getFullName(side, nodes.front()))});
        }
    }

    /// A checkpoint may store tied tensors once or under each name.
    void findTiedTensors(Side side)
    {
        const Side otherSide = opposite(side);
        std::map<StringId, NodeId> partnerByFile;
        NodeId otherEmbedding;
        for (const NodeId node : m_dumps[side]->nodes.ids()) {
            const NodeMatch &match = m_matching.link(side, node);
            if (!m_dumps[side]->nodes[node].hasRecord || !match.partner || match.reason == PairReason::Fused)
                continue;
            if (const StringId file = m_pairing.getValue(side, node).file)
                partnerByFile.try_emplace(file, match.partner);
            if (!otherEmbedding && isEmbeddingOrHead(m_pairing.getName(otherSide, match.partner)))
                otherEmbedding = match.partner;
        }
        for (const NodeId node : m_pairing.listFreeTensors(side)) {
            const auto alias = partnerByFile.find(m_pairing.getValue(side, node).file);
            // A dump lacks the modules that it did not record, and not only the tied ones.
            const bool mayBeTied
                = isEmbeddingOrHead(m_pairing.getName(side, node)) && m_dumps[otherSide]->level != parametersLevel;
            const NodeId partner = alias != partnerByFile.end() ? alias->second : mayBeTied ? otherEmbedding : NodeId();
            if (partner && m_matching.bar(side, node))
                m_tiedPartners[side][node] = partner;
        }
    }

    /// By the pair of each fused tensor, its values: the whole, and the concatenation of the parts.
    std::map<AlignedNodeId, PerSide<ValueId>> concatenateParts()
    {
        std::map<AlignedNodeId, PerSide<ValueId>> valuesByPair;
        for (const Fusion &fusion : m_matching.fusions()) {
            Dump &partDump = *m_dumps[opposite(fusion.wholeSide)];
            Derivation derivation{.blocks = m_blockCounts[fusion.wholeSide][fusion.whole]};
            for (const NodeId part : fusion.parts)
                derivation.parts.push_back(getNamedValue(partDump, part));
            valuesByPair[getPair(fusion.wholeSide, fusion.whole)]
                = fromSide(fusion.wholeSide, getNamedValue(*m_dumps[fusion.wholeSide], fusion.whole),
                           appendDerivedValue(partDump, std::move(derivation)));
        }
        return valuesByPair;
    }

    AlignedNodeId getPair(Side side, NodeId node) const
    {
        return (side == TargetSide ? m_alignment.pairOfTarget : m_alignment.pairOfBench)[node];
    }

    /// A concatenated qkv tensor is read in the layout of its interleaved partner.
    ValueId deriveComparedValue(Side side, NodeId node)
    {
        const ValueId value = getNamedValue(*m_dumps[side], node);
        const auto layout = m_partnerLayouts[side].find(node);
        return layout == m_partnerLayouts[side].end() ? value
                                                      : appendInterleavedQkv(*m_dumps[side], value, layout->second);
    }

    void addRows()
    {
        for (const Side side : bothSides) {
            for (const auto &[node, partner] : m_tiedPartners[side]) {
                const NodePair nodes = fromSide(side, node, partner);
                m_alignment.pairs[getPair(side, node)]
                    = {nodes[TargetSide], nodes[BenchSide], {}, 0.9F, PairReason::Parameters};
            }
        }
        const std::map<AlignedNodeId, PerSide<ValueId>> fusedValues = concatenateParts();
        for (const AlignedNodeId id : m_alignment.pairs.ids()) {
            AlignedNode &pair = m_alignment.pairs[id];
            AlignedValue row{deriveComparedValue(TargetSide, pair.target), deriveComparedValue(BenchSide, pair.bench),
                             id};
            if (const auto fused = fusedValues.find(id); fused != fusedValues.end()) {
                row.target = fused->second[TargetSide];
                row.bench = fused->second[BenchSide];
            } else if (pair.reason == PairReason::Fused) {
                (getPair(TargetSide, pair.target) == id ? row.bench : row.target) = {};
                row.isCovered = true;
            }
            if (row.isPaired()) {
                const Shape &targetShape = m_dumps[TargetSide]->getShape(row.target);
                const Shape &benchShape = m_dumps[BenchSide]->getShape(row.bench);
                row.isReshaped
                    = targetShape.dimensions != benchShape.dimensions && elementsCorrespond(targetShape, benchShape);
            }
            pair.rows = {static_cast<std::uint32_t>(m_alignment.rows.size()), row.target || row.bench ? 1U : 0U};
            if (!pair.rows.empty())
                m_alignment.rows.push_back(row);
        }
    }

    PerSide<std::shared_ptr<Dump>> m_dumps;
    const TaskContext &m_task;
    NodeMatching m_matching;
    TensorPairing m_pairing;
    BlockCounts m_blockCounts;
    PerSide<std::map<NodeId, QkvLayout>> m_partnerLayouts;
    PerSide<std::map<NodeId, NodeId>> m_tiedPartners;
    Alignment m_alignment;
    bool m_hasShiftedLayers = false;
};

std::shared_ptr<Dump> copyNamedTensors(const DumpPtr &dump)
{
    if (!dump)
        return std::make_shared<Dump>();
    return std::make_shared<Dump>(holdsNamedValues(*dump) ? *dump : extractParameters(*dump));
}

} // namespace

Alignment alignCheckpoints(const DumpPtr &target, const DumpPtr &bench, const Mapping &mapping,
                           const TensorSource &tensors, const TaskContext &task)
{
    const PerSide<std::shared_ptr<Dump>> dumps = {copyNamedTensors(target), copyNamedTensors(bench)};
    PerSide<std::size_t> layerOffsets = {};
    for (const Side side : bothSides) {
        Dump &checkpoint = *dumps[opposite(side)];
        const bool mayBeShifted
            = dumps[side]->level == parametersLevel && mayBeLaterPipelineStage(*dumps[side], checkpoint);
        // Statistics cost a pass over every tensor, so they are computed only if they are compared.
        if (mayBeShifted || (checkpoint.mode == DumpMode::Tensor && dumps[side]->mode != DumpMode::Tensor))
            computeMissingStatistics(checkpoint, tensors, task);
        if (mayBeShifted)
            layerOffsets[side] = findLayerOffset(*dumps[side], checkpoint);
    }
    CheckpointAligner aligner(dumps, tensors, task);
    for (const Side side : bothSides)
        aligner.shiftLayers(side, layerOffsets[side]);
    return std::move(aligner).buildAlignment(mapping);
}

} // namespace driftscope
