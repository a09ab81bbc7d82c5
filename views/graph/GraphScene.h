// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/graph/Outline.h"

#include <QFont>
#include <QPolygonF>

namespace driftscope {

/// Which run a view names. All three share one geometry, like the two sides of a code diff.
enum class GraphSide : std::uint8_t { Merged, Target, Bench };

struct BoxLabel
{
    QString title; ///< Empty on a side that lacks the node.
    QString subtitle;
};

struct SceneBox
{
    BoxKey key;
    AlignedNodeId pair; ///< None for a fold or a slice.
    QRectF rect;
    BoxLabel target;
    BoxLabel bench;
    QString note; ///< The error, or the side that alone has the node.
    int finding = 0; ///< The number of the finding that starts here, counted from 1.
    std::uint32_t parent = 0;
    std::uint32_t end = 0; ///< The boxes inside this one follow it, up to here.
    std::uint32_t firstEdge = 0; ///< The edges between its children.
    std::uint32_t edgeCount = 0;
    QRectF inputPort; ///< Where edges from outside enter an open box. Empty if none does.
    QRectF outputPort;
    Status status = Status::NotCompared; ///< The worst inside.
    bool isExpandable = false;
    bool isOpen = false;
    bool isOneSided = false;
    bool isDimmed = false; ///< Off the trace.

    const BoxLabel &labelOn(GraphSide side) const
    {
        return side == GraphSide::Bench || (side == GraphSide::Merged && target.title.isEmpty()) ? bench : target;
    }
};

enum class EdgeStyle : std::uint8_t {
    Certain,
    Uncertain,
    Order, ///< No flow is known: one box merely ran after the other.
};

struct SceneEdge
{
    std::uint32_t from = 0; ///< A box; the open box around the edge stands for its own port.
    std::uint32_t to = 0;
    FlowEdge flow;
    QPolygonF curve;
    QRectF bounds;
    QString label;
    QRectF labelRect;
    Status status = Status::NotCompared;
    float strength = 0; ///< The error that it carries, from 0 to 1 on a log scale.
    EdgeStyle style = EdgeStyle::Order;
    bool isMinor = false; ///< Drawn only while one of its ends is the current box.
    bool isDimmed = false;
};

/// Fonts, and the sizes that follow from them.
struct GraphMetrics
{
    explicit GraphMetrics(const QFont &font = {});

    QFont title;
    QFont moduleTitle;
    QFont caption;
    int titleHeight = 0;
    int captionHeight = 0;
    int headerHeight = 0; ///< Of an open box, and the whole height of a box with one line.
    static constexpr int padding = 10;
    static constexpr int iconSize = 14;
};

/// Everything that is open, laid out. Immutable once built, so the views and exports share it.
struct GraphScene
{
    std::shared_ptr<const FlowIndex> index;
    GraphMetrics metrics;
    /// Depth first. The first is the whole graph, which is not drawn.
    std::vector<SceneBox> boxes;
    std::vector<SceneEdge> edges;
    TranslatableMessage problem;

    const QRectF &bounds() const { return boxes.front().rect; }
    /// These return 0 for none.
    std::uint32_t find(const BoxKey &key) const;
    std::uint32_t getInnermostAt(QPointF point) const;
    /// An edge between the children of @p box that passes within @p reach of @p point.
    const SceneEdge *getEdgeAt(std::uint32_t box, QPointF point, double reach) const;
    std::span<const SceneEdge> edgesIn(const SceneBox &box) const
    {
        return std::span(edges).subspan(box.firstEdge, box.edgeCount);
    }
};

using GraphScenePtr = std::shared_ptr<const GraphScene>;

} // namespace driftscope
