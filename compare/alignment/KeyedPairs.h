// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/NodeFeatureTable.h"
#include "compare/alignment/NodeMatching.h"

#include <functional>

namespace driftscope::pairing {

using NodeLists = PerSide<std::vector<NodeId>>;

/// The n-th node with each key on one side, with the n-th on the other. Nodes whose key is 0 are left out.
std::vector<NodePair> findPairsWithEqualKeys(const NodeLists &lists, const std::function<Key(Side, NodeId)> &keyOfNode);

/// The nodes of both dumps that @p accepts, in execution order.
NodeLists selectNodes(const NodeMatching &matching, const std::function<bool(Side, NodeId)> &accepts);

} // namespace driftscope::pairing
