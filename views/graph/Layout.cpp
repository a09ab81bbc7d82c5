// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/Layout.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <sstream>

namespace driftscope {
namespace {

constexpr int rankGap = 30;

/// Beside the curve, at the first place that is clear of nodes, labels and other curves.
QRectF placeLabel(const Layout &layout, const std::vector<QPainterPath> &paths, std::size_t edge, QSizeF size)
{
    const auto isClear = [&](const QRectF &place) {
        const auto touches = [&place](const QRectF &other) { return place.intersects(other); };
        return std::ranges::none_of(layout.nodes, touches) && std::ranges::none_of(layout.labels, touches)
            && std::ranges::none_of(paths, [&place](const QPainterPath &path) { return path.intersects(place); });
    };
    constexpr double gap = 7;
    const QPainterPath route = pathOfCurve(layout.curves[edge]);
    for (const double along : {0.45, 0.3, 0.7}) {
        const QPointF anchor = route.pointAtPercent(along);
        for (const double left : {gap, -gap - size.width(), 2.5 * gap, -2.5 * gap - size.width()}) {
            if (const QRectF place(anchor + QPointF(left, -size.height() / 2), size); isClear(place))
                return place;
        }
    }
    return {};
}

/// Sideways from @p start, straight down at @p x, and back to @p end, with rounded corners.
QPolygonF laneCurve(QPointF start, double x, QPointF end)
{
    constexpr double radius = 10;
    const QPointF inward(x > start.x() ? -radius : radius, 0);
    const QPointF down(0, radius);
    const QPointF upper(x, start.y());
    const QPointF lower(x, end.y());
    QPolygonF curve({start});
    const auto lineTo = [&curve](QPointF point) {
        const QPointF from = curve.back();
        curve << (2 * from + point) / 3 << (from + 2 * point) / 3 << point;
    };
    lineTo(upper + inward);
    curve << upper + inward / 2 << upper + down / 2 << upper + down;
    lineTo(lower - down);
    curve << lower - down / 2 << lower + inward / 2 << lower + inward;
    lineTo(end);
    return curve;
}

/// Moves @p curve to the nearest free lane on one side of its two nodes, unless another node blocks the way there.
bool moveToLane(QPolygonF &curve, const QRectF &from, const QRectF &to, bool isOnRight, std::span<const QRectF> nodes,
                std::vector<QRectF> &lanes)
{
    constexpr double clearance = 20;
    constexpr double laneGap = 10;
    // Edges leave a box below its middle and enter above it, so that the two never share a stretch.
    const auto getInset = [](const QRectF &box) { return box.height() < 20 ? box.height() / 2 : 10; };
    const QPointF start(isOnRight ? from.right() : from.left(), from.bottom() - getInset(from));
    const QPointF end(isOnRight ? to.right() : to.left(), to.top() + getInset(to));
    const double outward = isOnRight ? 1 : -1;
    double x = outward * (std::max(outward * start.x(), outward * end.x()) + clearance);
    const auto laneWithin
        = [&](double margin) { return QRectF(x - margin, start.y(), 2 * margin, end.y() - start.y()); };
    const auto hits = [](std::span<const QRectF> others, const QRectF &area) {
        return std::ranges::any_of(others, [&area](const QRectF &other) { return other.intersects(area); });
    };
    while (hits(nodes, laneWithin(clearance - 1)) || hits(lanes, laneWithin(laneGap)))
        x += outward * 4;
    for (const QPointF stub : {start, end}) {
        if (hits(nodes, QRectF(stub + QPointF(outward, -2), QPointF(x, stub.y() + 2)).normalized()))
            return false;
    }
    lanes.push_back(laneWithin(1));
    curve = laneCurve(start, std::round(x) + 0.5, end);
    return true;
}

/// Graphviz swings an edge that skips a tall module far out. A lane that hugs the boxes reads as a residual path.
void routeSkipsInLanes(const LayoutRequest &request, Layout &layout)
{
    std::vector<std::pair<double, std::size_t>> skips;
    for (std::size_t edge = 0; edge < request.edges.size(); ++edge) {
        const QRectF &from = layout.nodes[request.edges[edge].from];
        const QRectF &to = layout.nodes[request.edges[edge].to];
        const QRectF between(QPointF(from.center().x() - 1, from.bottom()), QPointF(from.center().x() + 1, to.top()));
        const bool isAligned = from.left() < to.right() && to.left() < from.right();
        if (isAligned && between.height() > rankGap
            && std::ranges::any_of(layout.nodes, [&](const QRectF &node) { return node.intersects(between); }))
            skips.emplace_back(between.height(), edge);
    }
    std::ranges::sort(skips);
    std::vector<QRectF> lanes;
    for (const auto &[length, edge] : skips) {
        QPolygonF &curve = layout.curves[edge];
        const QRectF &from = layout.nodes[request.edges[edge].from];
        const bool isOnRight = curve.boundingRect().center().x() > from.center().x();
        for (const bool side : {isOnRight, !isOnRight}) {
            if (moveToLane(curve, from, layout.nodes[request.edges[edge].to], side, layout.nodes, lanes))
                break;
        }
    }
}

Layout finishLayout(const LayoutRequest &request, Layout layout)
{
    routeSkipsInLanes(request, layout);
    // QPainterPath tests areas, so each curve is traced there and back to enclose none.
    std::vector<QPainterPath> paths;
    for (const QPolygonF &curve : layout.curves) {
        const QPolygonF line = pathOfCurve(curve).toSubpathPolygons().value(0);
        paths.emplace_back().addPolygon(line + QPolygonF(QList<QPointF>(line.rbegin(), line.rend())));
    }
    for (std::size_t edge = 0; edge < request.edges.size(); ++edge) {
        const QSize size = request.edges[edge].label;
        layout.labels.push_back(size.isEmpty() ? QRectF() : placeLabel(layout, paths, edge, size));
    }

    QRectF bounds;
    for (const QRectF &node : layout.nodes)
        bounds |= node;
    for (const QRectF &label : layout.labels)
        bounds |= label;
    for (const QPainterPath &path : paths)
        bounds |= path.controlPointRect();
    bounds = bounds.toAlignedRect();
    for (QRectF &node : layout.nodes)
        node.translate(-bounds.topLeft());
    for (QRectF &label : layout.labels)
        label.translate(-bounds.topLeft());
    for (QPolygonF &curve : layout.curves)
        curve.translate(-bounds.topLeft());
    layout.size = bounds.size();
    return layout;
}

QRectF rectAround(QPointF centre, QSizeF size)
{
    return {centre - QPointF(size.width(), size.height()) / 2, size};
}

} // namespace

bool LayoutRequest::isChain() const
{
    return edges.size() + 1 == nodes.size()
        && std::ranges::all_of(edges, [](const Edge &edge) { return edge.to == edge.from + 1; });
}

QByteArray LayoutRequest::toLine() const
{
    QByteArray line;
    const auto add = [&line](auto... numbers) { (line.append(QByteArray::number(numbers)).append(' '), ...); };
    add(rankGap, static_cast<int>(hasInputPort), static_cast<int>(hasOutputPort));
    add(static_cast<int>(nodes.size()), static_cast<int>(edges.size()));
    for (const QSize &node : nodes)
        add(node.width(), node.height());
    // Heavy edges stay straight, so consecutive calls form the trunk and residual paths bend around it.
    for (const Edge &edge : edges)
        add(edge.from, edge.to, edge.to == edge.from + 1 ? 8 : 1);
    return line.append('\n');
}

Layout layOutInColumn(const LayoutRequest &request)
{
    Layout layout;
    double top = 0;
    for (const QSize &size : request.nodes) {
        layout.nodes.emplace_back(QPointF(-size.width() / 2.0, top), size);
        top += size.height() + rankGap;
    }
    for (const LayoutRequest::Edge &edge : request.edges)
        layout.curves.push_back(curveBetween(layout.nodes[edge.from], layout.nodes[edge.to]));
    return finishLayout(request, std::move(layout));
}

std::optional<Layout> layoutFromReply(const LayoutRequest &request, const QByteArray &reply)
{
    std::istringstream numbers(reply.toStdString());
    const auto readPoint = [&numbers] {
        int x = 0;
        int y = 0;
        numbers >> x >> y;
        return QPointF(x, y);
    };
    Layout layout;
    for (const QSize &size : request.nodes)
        layout.nodes.push_back(rectAround(readPoint(), size));
    for (const LayoutRequest::Edge &edge : request.edges) {
        int count = 0;
        numbers >> count;
        QPolygonF curve;
        while (numbers && curve.size() < count)
            curve << readPoint();
        const bool isRouted = count >= 4 && count % 3 == 1;
        layout.curves.push_back(isRouted ? curve : curveBetween(layout.nodes[edge.from], layout.nodes[edge.to]));
    }
    return numbers ? std::optional(finishLayout(request, std::move(layout))) : std::nullopt;
}

QPolygonF curveBetween(const QRectF &from, const QRectF &to)
{
    if (const double gap = to.top() - from.bottom(); gap > 0 && gap <= rankGap + 1) {
        const QPointF start(from.center().x(), from.bottom());
        const QPointF end(to.center().x(), to.top());
        return QPolygonF({start, start + QPointF(0, gap / 2), end - QPointF(0, gap / 2), end});
    }
    constexpr double inset = 14;
    const QPointF start(from.left(), from.bottom() - std::min(inset, from.height() / 2));
    const QPointF end(to.left(), to.top() + std::min(inset, to.height() / 2));
    const double side = std::min(start.x(), end.x()) - 24 - 3 * std::sqrt(std::abs(end.y() - start.y()));
    return QPolygonF({start, {side, start.y()}, {side, end.y()}, end});
}

QPainterPath pathOfCurve(const QPolygonF &curve)
{
    QPainterPath path(curve.front());
    for (qsizetype point = 1; point + 2 < curve.size(); point += 3)
        path.cubicTo(curve[point], curve[point + 1], curve[point + 2]);
    return path;
}

} // namespace driftscope
