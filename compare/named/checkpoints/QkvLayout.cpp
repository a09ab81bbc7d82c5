// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/QkvLayout.h"

#include "compare/named/checkpoints/FusedWeights.h"
#include "compare/named/checkpoints/TensorSamples.h"
#include "model/Derive.h"

#include <algorithm>
#include <array>
#include <ranges>

namespace driftscope::pairing {
namespace {

/// The element counts of the queries, the keys and the values.
std::array<std::int64_t, 3> listQkvSizes(const Shape &shape, QkvLayout layout)
{
    const std::int64_t keySize = shape.elementCount / shape.dimensions.front() * layout.keyRowCount;
    return {shape.elementCount - 2 * keySize, keySize, keySize};
}

double measureLayoutAgreement(const TensorReader &concatenated, const TensorReader &interleaved, QkvLayout layout,
                              ConversionTolerance tolerance)
{
    const std::array<std::int64_t, 3> sizes = listQkvSizes(concatenated.shape(), layout);
    const auto mapPosition = [&](std::int64_t position) {
        std::size_t partIndex = 0;
        while (position >= sizes[partIndex])
            position -= sizes[partIndex++];
        return makePartPositionMap(sizes, partIndex, layout.groupCount)(position);
    };
    return measureSampleAgreement(concatenated, interleaved, tolerance, mapPosition);
}

/// Whether @p node is concatenated by its name, and its partner is a qkv tensor of that shape under another name.
bool mayHaveInterleavedPartner(TensorPairing &pairing, Side side, NodeId node)
{
    const NodeMatch &match = pairing.matching().link(side, node);
    if (!pairing.getDump(side).nodes[node].hasRecord || !match.partner || match.reason == PairReason::Fused
        || pairing.getName(side, node).getModule() != "qkv_proj"
        || !pairing.getDump(side).getName(node).contains("qkv_proj"))
        return false;
    const Side otherSide = opposite(side);
    const Shape &shape = pairing.getShape(side, node);
    return pairing.getDump(otherSide).nodes[match.partner].hasRecord
        && !pairing.getDump(otherSide).getName(match.partner).contains("qkv_proj") && !shape.dimensions.empty()
        && shape.elementCount > 0 && shape.dimensions == pairing.getShape(otherSide, match.partner).dimensions;
}

/// The layout that most weights among @p nodes agree in. A bias is often constant, and then agrees in every layout.
std::optional<QkvLayout> findMostFrequentLayout(TensorPairing &pairing, Side side, const std::vector<NodeId> &nodes)
{
    constexpr std::size_t maxSampledWeightCount = 5;
    const auto isWeight = [&](NodeId node) { return pairing.getShape(side, node).dimensions.size() > 1; };
    std::vector<QkvLayout> layouts;
    for (const NodeId node : nodes | std::views::filter(isWeight) | std::views::take(maxSampledWeightCount)) {
        const auto concatenated = pairing.openTensor(side, node);
        const auto interleaved = pairing.openTensor(opposite(side), pairing.matching().link(side, node).partner);
        if (!concatenated || !interleaved || concatenated->shape().dimensions != pairing.getShape(side, node).dimensions
            || concatenated->shape().dimensions != interleaved->shape().dimensions)
            continue;
        if (const std::optional<QkvLayout> layout = findQkvLayout(
                *concatenated, *interleaved, getConversionTolerance(concatenated->dtype(), interleaved->dtype()), 1))
            layouts.push_back(*layout);
    }
    if (layouts.empty())
        return std::nullopt;
    return std::ranges::max(layouts, {},
                            [&](QkvLayout layout) { return std::pair(std::ranges::count(layouts, layout), layout); });
}

} // namespace

std::optional<QkvLayout> findQkvLayout(const TensorReader &concatenated, const TensorReader &interleaved,
                                       ConversionTolerance tolerance, double minAgreement)
{
    constexpr std::int64_t maxQueryHeadCountPerGroup = 64;
    const std::int64_t rowCount = concatenated.shape().dimensions.front();
    for (std::int64_t headCount = 3; headCount <= maxQueryHeadCountPerGroup + 2; ++headCount) {
        if (rowCount % headCount != 0)
            continue;
        const std::int64_t keyRowCount = rowCount / headCount;
        for (const std::int64_t groupCount : listBlockCounts(std::array{keyRowCount})) {
            if (measureLayoutAgreement(concatenated, interleaved, {groupCount, keyRowCount}, tolerance) >= minAgreement)
                return QkvLayout{groupCount, keyRowCount};
        }
    }
    return std::nullopt;
}

std::map<NodeId, QkvLayout> findInterleavedPartners(TensorPairing &pairing, Side side)
{
    const Dump &dump = pairing.getDump(side);
    std::map<std::pair<std::string, std::int64_t>, std::vector<NodeId>> nodesByModule;
    for (const NodeId node : dump.nodes.ids()) {
        if (!mayHaveInterleavedPartner(pairing, side, node))
            continue;
        const std::string_view name = dump.getName(node);
        nodesByModule[{replaceIndices(name.substr(0, name.rfind('.'))),
                       pairing.getShape(side, node).dimensions.front()}]
            .push_back(node);
    }
    std::map<NodeId, QkvLayout> layoutByNode;
    for (const auto &[key, nodes] : nodesByModule) {
        const std::optional<QkvLayout> layout = findMostFrequentLayout(pairing, side, nodes);
        if (layout && layout->groupCount == 1) {
            checkConcatenatedQkv(pairing, opposite(side), pairing.matching().link(side, nodes.front()).partner);
        } else if (layout) {
            for (const NodeId node : nodes)
                layoutByNode[node] = *layout;
        }
    }
    return layoutByNode;
}

ValueId appendInterleavedQkv(Dump &dump, ValueId value, QkvLayout layout)
{
    const Shape shape = dump.getShape(value);
    const std::int64_t rowSize = shape.elementCount / shape.dimensions.front();
    Derivation concatenation{.blocks = layout.groupCount};
    Derivation slice{.operation = Derivation::Operation::View, .parts = {value}, .dimensions = shape.dimensions};
    std::int64_t stride = shape.elementCount;
    for (const std::int64_t dimension : shape.dimensions) {
        stride /= dimension;
        slice.strides.push_back(stride);
    }
    for (const std::int64_t size : listQkvSizes(shape, layout)) {
        slice.dimensions.front() = size / rowSize;
        concatenation.parts.push_back(appendDerivedValue(dump, slice));
        slice.offset += size;
    }
    return appendDerivedValue(dump, std::move(concatenation));
}

} // namespace driftscope::pairing
