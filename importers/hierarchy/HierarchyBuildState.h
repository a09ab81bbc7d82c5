// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Hash.h"
#include "model/Dump.h"

#include <tsl/robin_map.h>

namespace driftscope {

/// One module or API, whichever call and direction.
using CalleeId = Id<struct CalleeTag>;

/// What the passes that build the hierarchy know about a node, beyond what the model keeps.
struct HierarchyBuildNode
{
    CalleeId callee;
    NodeId parent;
    NodeId backward; ///< Of a forward call.
    std::uint32_t mention = 0; ///< Its place among the names in construct.json, from 1; 0 if it is not there.
    bool hasEntry = false; ///< construct.json says what its parent is.
    bool hasCallNumber = false;
};

/// A dump whose hierarchy is being built.
struct HierarchyBuildState
{
    Dump &dump;
    Table<NodeId, HierarchyBuildNode> nodes;
    std::size_t calleeCount = 0;
    bool hasMicroSteps = false; ///< The collector recorded them.
    std::size_t brokenLoops = 0;

    bool isForward(NodeId node) const { return dump.nodes[node].direction == Direction::Forward; }
    bool isModule(NodeId node) const { return dump.nodes[node].kind == NodeKind::Module; }
    bool isForwardModule(NodeId node) const { return node && isForward(node) && isModule(node); }

    /// The tree of the parents as they stand, after cutting any loop in them.
    Tree<NodeId> tree();
};

struct PairHash
{
    std::size_t operator()(std::uint64_t pair) const { return mixHash(0, pair); }
};

/// Keyed by pairKey() or by a hash.
using NodeMap = tsl::robin_map<std::uint64_t, NodeId, PairHash>;

inline std::uint64_t pairKey(std::uint32_t first, std::uint32_t second)
{
    return std::uint64_t(first) << 32 | second;
}

/// Equal for two values of one dump that were recorded alike.
std::uint64_t contentHash(const Value &value);

} // namespace driftscope
