// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QByteArray>
#include <QPainterPath>
#include <QPolygonF>

#include <optional>
#include <vector>

namespace driftscope {

/// The children of one open module as anonymous boxes, in execution order. Repeated layers make equal requests.
struct LayoutRequest
{
    struct Edge
    {
        int from = 0;
        int to = 0;
        QSize label; ///< Empty for none.
    };

    std::vector<QSize> nodes;
    std::vector<Edge> edges;
    bool hasInputPort = false; ///< The first node stands alone at the top.
    bool hasOutputPort = false; ///< The last node stands alone at the bottom.

    /// Whether every node feeds only the next, which needs no layout engine.
    bool isChain() const;
    /// The line that driftscope-layout reads.
    QByteArray toLine() const;
};

/// Geometry in the order of its request, with the top left corner at the origin.
struct Layout
{
    QSizeF size;
    std::vector<QRectF> nodes;
    std::vector<QPolygonF> curves; ///< The points of a chain of cubic Bézier curves.
    std::vector<QRectF> labels; ///< Empty where there is no room.
};

/// One column in execution order, with lanes for the edges that skip nodes.
Layout layOutInColumn(const LayoutRequest &request);
/// Reads the line that driftscope-layout wrote, unless it does not answer @p request.
std::optional<Layout> layoutFromReply(const LayoutRequest &request, const QByteArray &reply);

/// A plain route that ignores other nodes: straight down to a neighbour, otherwise an arc on the left.
QPolygonF curveBetween(const QRectF &from, const QRectF &to);
QPainterPath pathOfCurve(const QPolygonF &curve);

} // namespace driftscope
