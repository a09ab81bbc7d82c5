// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/alignment/NodeMatching.h"
#include "compare/named/checkpoints/TensorName.h"
#include "model/TensorSource.h"

#include <map>

namespace driftscope::pairing {

/// The state that the passes over two sets of named tensors share.
class TensorPairing
{
public:
    TensorPairing(NodeMatching &matching, const TensorSource &tensors, const TaskContext &task);

    NodeMatching &matching() { return m_matching; }
    const Dump &getDump(Side side) const { return m_matching.dump(side); }
    const TensorName &getName(Side side, NodeId node) const { return m_names[side][node]; }
    const Value &getValue(Side side, NodeId node) const;
    const Shape &getShape(Side side, NodeId node) const;
    /// The tensors that are neither paired nor barred, in name order. Also a cancellation point.
    std::vector<NodeId> listFreeTensors(Side side) const;
    /// Null if the elements were not saved or cannot be read; measuring reports the latter.
    std::unique_ptr<TensorReader> openTensor(Side side, NodeId node) const;

    /// Adds @p layerOffset to the layer index in each name that getName() returns for @p side.
    void shiftLayerIndices(Side side, std::size_t layerOffset);
    /// Pairs the tensors whose key is unique on both sides. An empty key pairs nothing.
    void pairUniqueKeys(const std::function<std::string(Side, NodeId)> &makeKey, PairReason reason, float confidence);

    /// Records that equal elements do not prove a pair correct, which rules out a match. The first message is kept.
    void reportAmbiguity(TranslatableMessage message);
    const TranslatableMessage &getAmbiguity() const { return m_ambiguity; }

private:
    NodeMatching &m_matching;
    const TensorSource &m_tensors;
    const TaskContext &m_task;
    PerSide<Table<NodeId, TensorName>> m_names;
    TranslatableMessage m_ambiguity;
};

} // namespace driftscope::pairing
