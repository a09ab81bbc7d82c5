// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/LayerOffset.h"

#include "compare/named/checkpoints/TensorName.h"
#include "model/NamedValues.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

namespace driftscope {
namespace {

/// By layer index, and then by the name within the layer.
using LayerTensors = std::map<std::size_t, std::map<std::string, const Value *>>;

LayerTensors groupTensorsByLayer(const Dump &dump)
{
    LayerTensors layers;
    for (const NodeId node : dump.nodes.ids()) {
        TensorName name = parseTensorName(dump.getName(node));
        const std::optional<std::size_t> layerIndex = name.findLayerIndex();
        if (!dump.nodes[node].hasRecord || !layerIndex)
            continue;
        name.indices.erase(name.indices.begin());
        layers[*layerIndex][name.makeKey(2)] = &dump.values[getNamedValue(dump, node)];
    }
    return layers;
}

bool haveEqualStatistics(const Value &left, const Value &right)
{
    constexpr double tolerance = 0x1p-7; // One side may be rounded to bfloat16.
    return std::ranges::all_of(std::array{Statistic::Max, Statistic::Min, Statistic::Norm}, [&](Statistic which) {
        constexpr double absent = std::numeric_limits<double>::quiet_NaN();
        const double expected = right.statistic(which).value_or(absent);
        return std::abs(left.statistic(which).value_or(absent) - expected) <= tolerance * std::abs(expected);
    });
}

std::size_t countEqualTensors(const LayerTensors &stage, const LayerTensors &model, std::size_t layerOffset)
{
    std::size_t equalCount = 0;
    for (const auto &[layerIndex, values] : stage) {
        const auto layer = model.find(layerIndex + layerOffset);
        if (layer == model.end())
            return 0;
        for (const auto &[key, value] : values) {
            const auto counterpart = layer->second.find(key);
            if (counterpart != layer->second.end() && haveEqualStatistics(*value, *counterpart->second))
                ++equalCount;
        }
    }
    return equalCount;
}

} // namespace

bool mayBeLaterPipelineStage(const Dump &parameters, const Dump &checkpoint)
{
    const bool hasEmbedding = std::ranges::any_of(parameters.nodes, [&](const Node &node) {
        return parseTensorName(parameters.strings[node.name]).getModule() == "embed_tokens";
    });
    const LayerTensors stage = groupTensorsByLayer(parameters);
    return !hasEmbedding && parameters.sources.front().rank.value_or(0) > 0 && stage.contains(0)
        && stage.size() < groupTensorsByLayer(checkpoint).size();
}

std::size_t findLayerOffset(const Dump &parameters, const Dump &checkpoint)
{
    const LayerTensors stage = groupTensorsByLayer(parameters);
    const LayerTensors model = groupTensorsByLayer(checkpoint);
    std::size_t bestOffset = 0;
    std::size_t bestCount = 0;
    for (const auto &[layerOffset, values] : model) {
        if (const std::size_t equalCount = countEqualTensors(stage, model, layerOffset); equalCount > bestCount) {
            bestCount = equalCount;
            bestOffset = layerOffset;
        }
    }
    return bestOffset;
}

} // namespace driftscope
