// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/graph/FlowIndex.h"

#include <set>

namespace driftscope {

enum class BoxKind : std::uint8_t {
    Node,
    Fold, ///< A run of healthy repeated layers.
    Slice, ///< A part of a very wide module.
};

/// What a box stands for: consecutive children of one parent. It stays valid while the alignment does.
struct BoxKey
{
    AlignedNodeId parent;
    std::uint32_t first = 0;
    std::uint32_t count = 0; ///< 0 in the key of the whole graph.
    BoxKind kind = BoxKind::Node;

    static BoxKey of(const Alignment &alignment, AlignedNodeId pair)
    {
        return {alignment.tree.parent(pair), alignment.tree.positionInParent(pair), 1};
    }
    std::span<const AlignedNodeId> members(const Alignment &alignment) const
    {
        return alignment.tree.children(parent).subspan(first, count);
    }
    /// Whether @p pair is one of the members or lies inside one.
    bool holds(const FlowIndex &index, AlignedNodeId pair) const;
    auto operator<=>(const BoxKey &) const = default;
};

/// What the user has chosen to see.
struct GraphState
{
    std::set<BoxKey> open;
    std::optional<BoxKey> openDeeply; ///< Opened with all inside it, up to a limit. The empty key is the whole graph.
    AlignedNodeId revealed; ///< Everything around it is opened.
    AlignedNodeId pinned; ///< Shown even if it has no data.
    AlignedNodeId traced;
    TraceDirection traceDirection = TraceDirection::Upstream;
    bool opensMainModule = true; ///< So that a first look shows more than one box called "model".
    bool showsBackward = false;
    bool foldsHealthyLayers = true;
};

/// An edge between two of an Outline's boxes, or between one and the world outside.
struct OutlineEdge
{
    ChildLink link; ///< Its ends are indices into Outline::boxes. Without rows, it only says what ran next.
    bool isMinor = false; ///< One of many from or to the same box, such as a mask's; left out of the layout.
};

/// What is directly inside one open box.
struct Outline
{
    std::vector<BoxKey> boxes; ///< In execution order.
    std::vector<OutlineEdge> edges;
};

Outline getOutline(const FlowIndex &index, const GraphState &state, const BoxKey &box);

} // namespace driftscope
