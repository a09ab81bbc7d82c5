// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/TensorPairing.h"

#include "compare/metrics/ValueReader.h"
#include "model/NamedValues.h"

#include <utility>

namespace driftscope::pairing {

TensorPairing::TensorPairing(NodeMatching &matching, const TensorSource &tensors, const TaskContext &task)
    : m_matching(matching)
    , m_tensors(tensors)
    , m_task(task)
{
    for (const Side side : bothSides) {
        for (const NodeId node : getDump(side).nodes.ids())
            m_names[side].push_back(parseTensorName(getDump(side).getName(node)));
    }
}

const Value &TensorPairing::getValue(Side side, NodeId node) const
{
    return getDump(side).values[getNamedValue(getDump(side), node)];
}

const Shape &TensorPairing::getShape(Side side, NodeId node) const
{
    return getDump(side).shapes[getValue(side, node).shape];
}

std::vector<NodeId> TensorPairing::listFreeTensors(Side side) const
{
    m_task.throwIfCancelled();
    std::vector<NodeId> nodes;
    for (const NodeId node : getDump(side).nodes.ids()) {
        if (getDump(side).nodes[node].hasRecord && m_matching.isFree(side, node))
            nodes.push_back(node);
    }
    return nodes;
}

std::unique_ptr<TensorReader> TensorPairing::openTensor(Side side, NodeId node) const
{
    m_task.throwIfCancelled();
    const ValueId value = getNamedValue(getDump(side), node);
    try {
        return hasElements(getDump(side), value) ? openValue(getDump(side), value, m_tensors) : nullptr;
    } catch (const Error &) {
        return nullptr;
    }
}

void TensorPairing::shiftLayerIndices(Side side, std::size_t layerOffset)
{
    for (TensorName &name : m_names[side]) {
        if (const std::optional<std::size_t> layerIndex = name.findLayerIndex())
            name.indices.front() = std::to_string(*layerIndex + layerOffset);
    }
}

void TensorPairing::pairUniqueKeys(const std::function<std::string(Side, NodeId)> &makeKey, PairReason reason,
                                   float confidence)
{
    std::map<std::string, PerSide<std::vector<NodeId>>> nodesByKey;
    for (const Side side : bothSides) {
        for (const NodeId node : listFreeTensors(side))
            nodesByKey[makeKey(side, node)][side].push_back(node);
    }
    for (const auto &[key, nodes] : nodesByKey) {
        if (!key.empty() && nodes[TargetSide].size() == 1 && nodes[BenchSide].size() == 1)
            m_matching.pair({nodes[TargetSide].front(), nodes[BenchSide].front()}, reason, confidence, false);
    }
}

void TensorPairing::reportAmbiguity(TranslatableMessage message)
{
    if (m_ambiguity.empty())
        m_ambiguity = std::move(message);
}

} // namespace driftscope::pairing
