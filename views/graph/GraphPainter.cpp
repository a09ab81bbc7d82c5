// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/GraphPainter.h"

#include "views/Theme.h"
#include "views/graph/Layout.h"
#include "views/plots/PlotStyle.h"

#include <QPainter>

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

constexpr double smallestScaleForWords = 0.42;
constexpr double smallestScaleForCaptions = 0.6;
constexpr double smallestScaleForCurves = 0.25;
constexpr double dimmedOpacity = 0.25;
constexpr double cornerRadius = 7;

class ScenePainter
{
public:
    ScenePainter(QPainter &painter, const GraphScene &scene, const GraphColors &colors, const GraphViewport &viewport)
        : m_painter(painter)
        , m_scene(scene)
        , m_colors(colors)
        , m_viewport(viewport)
        , m_isSketch(viewport.scale < smallestScaleForCurves)
    {
    }

    void paint()
    {
        m_painter.save();
        m_painter.scale(m_viewport.scale, m_viewport.scale);
        m_painter.translate(-m_viewport.visible.topLeft());
        m_painter.setRenderHint(QPainter::Antialiasing, !m_isSketch);
        m_painter.setRenderHint(QPainter::SmoothPixmapTransform);
        const std::vector<const SceneBox *> openBoxes = paintBoxes();
        for (const SceneBox *box : openBoxes)
            paintEdges(*box);
        m_painter.setOpacity(1);
        m_painter.setRenderHint(QPainter::Antialiasing);
        paintCurrent();
        m_painter.restore();
        if (m_viewport.scale < smallestScaleForWords)
            paintLandmarks(openBoxes);
    }

private:
    /// Returns the open boxes whose insides are large enough to see.
    std::vector<const SceneBox *> paintBoxes()
    {
        constexpr double smallestOpenBox = 8;
        const QRectF visible = m_viewport.visible.adjusted(-10, -10, 10, 10);
        std::vector<const SceneBox *> openBoxes = {&m_scene.boxes.front()};
        std::vector<std::uint32_t> openEnds;
        for (std::uint32_t number = 1; number < m_scene.boxes.size();) {
            const SceneBox &box = m_scene.boxes[number];
            const bool isVisible = box.rect.intersects(visible);
            const bool showsInside = isVisible && box.isOpen && box.rect.height() * m_viewport.scale >= smallestOpenBox;
            while (!openEnds.empty() && openEnds.back() <= number)
                openEnds.pop_back();
            if (isVisible)
                paintBox(number,
                         showsInside ? m_colors.moduleFills.at(openEnds.size() % 2) : m_colors.of(box.status).fill);
            if (showsInside) {
                openBoxes.push_back(&box);
                openEnds.push_back(box.end);
            }
            number = showsInside ? number + 1 : box.end;
        }
        return openBoxes;
    }

    static double getRadius(const SceneBox &box) { return box.isOpen ? cornerRadius + 3 : cornerRadius; }

    void paintBox(std::uint32_t number, const QColor &fill)
    {
        const SceneBox &box = m_scene.boxes[number];
        const GraphColors::OfStatus &colors = m_colors.of(box.status);
        const bool isAbsent = box.labelOn(m_viewport.side).title.isEmpty();
        m_painter.setOpacity(box.isDimmed ? dimmedOpacity : 1);
        if (m_isSketch) {
            m_painter.fillRect(box.rect, box.isOpen ? fill : colors.border);
            if (box.isOpen) {
                m_painter.setPen(QPen(colors.border, 0));
                m_painter.setBrush(Qt::NoBrush);
                m_painter.drawRect(box.rect);
            }
            return;
        }
        const QRectF outline = box.rect.adjusted(0.5, 0.5, -0.5, -0.5);
        QPen pen(number == m_viewport.hovered ? m_colors.accent : colors.border);
        if (box.isOneSided)
            pen.setDashPattern({4, 3});
        m_painter.setPen(pen);
        m_painter.setBrush(isAbsent ? QBrush() : QBrush(fill));
        if (!box.pair && !box.isOpen) {
            // A stack of cards, for a box that stands for many.
            m_painter.drawRoundedRect(outline.adjusted(10, 6, -10, 6), cornerRadius, cornerRadius);
            m_painter.drawRoundedRect(outline.adjusted(5, 3, -5, 3), cornerRadius, cornerRadius);
        }
        paintFrame(outline, getRadius(box));
        if (m_viewport.scale < smallestScaleForWords)
            return;
        if (isAbsent) {
            m_painter.setFont(m_scene.metrics.caption);
            m_painter.setPen(m_colors.muted);
            m_painter.drawText(box.rect, Qt::AlignHCenter | (box.isOpen ? Qt::AlignTop : Qt::AlignVCenter), box.note);
        } else if (box.rect.top() + 2 * m_scene.metrics.headerHeight > m_viewport.visible.top()) {
            paintWords(box);
            paintBadge(box);
        }
    }

    /// Only as much of a tall frame as is seen: rasterising all of it takes as long as it is tall.
    void paintFrame(const QRectF &rect, double radius)
    {
        const QRectF shown = rect & m_viewport.visible.adjusted(-40, -40, 40, 40);
        m_painter.drawRoundedRect(shown, radius, radius);
    }

    void paintWords(const SceneBox &box)
    {
        const GraphMetrics &metrics = m_scene.metrics;
        const BoxLabel &label = box.labelOn(m_viewport.side);
        constexpr double iconStep = GraphMetrics::iconSize + GraphMetrics::padding / 2.0;
        QRectF room = box.rect.adjusted(GraphMetrics::padding, 0, -GraphMetrics::padding, 0);
        if (box.isOpen)
            room.setHeight(metrics.headerHeight);
        const double middle = room.center().y();
        m_painter.drawImage(
            QRectF(room.left(), middle - GraphMetrics::iconSize / 2.0, GraphMetrics::iconSize, GraphMetrics::iconSize),
            m_colors.of(box.status).icon);
        room.setLeft(room.left() + iconStep);
        if (box.isExpandable) {
            const QPolygonF chevron
                = box.isOpen ? QPolygonF({{-4, -2}, {0, 2}, {4, -2}}) : QPolygonF({{-2, -4}, {2, 0}, {-2, 4}});
            m_painter.setPen(QPen(m_colors.muted, 1.5, Qt::SolidLine, Qt::RoundCap, Qt::RoundJoin));
            m_painter.drawPolyline(chevron.translated(room.right() - 5, middle));
            room.setRight(room.right() - iconStep);
        }

        const bool hasTwoLines
            = !box.isOpen && !label.subtitle.isEmpty() && m_viewport.scale >= smallestScaleForCaptions;
        const QRectF titleRoom = room.translated(0, hasTwoLines ? -metrics.captionHeight / 2.0 : 0);
        QRectF title;
        m_painter.setFont(box.isExpandable ? metrics.moduleTitle : metrics.title);
        m_painter.setPen(m_colors.text);
        m_painter.drawText(titleRoom, Qt::AlignVCenter | Qt::TextDontClip, label.title, &title);
        if (m_viewport.scale < smallestScaleForCaptions)
            return;
        m_painter.setFont(metrics.caption);
        m_painter.setPen(m_colors.muted);
        m_painter.drawText(hasTwoLines ? room.translated(0, metrics.titleHeight / 2.0)
                                       : room.translated(title.width() + GraphMetrics::padding * 0.8, 0.5),
                           Qt::AlignVCenter | Qt::TextDontClip, label.subtitle);
        m_painter.setPen(m_colors.of(box.status).note);
        m_painter.drawText(room, Qt::AlignVCenter | Qt::AlignRight | Qt::TextDontClip, box.note);
    }

    void paintBadge(const SceneBox &box)
    {
        if (box.finding == 0)
            return;
        QFont font = m_scene.metrics.caption;
        font.setBold(true);
        const QString number = QString::number(box.finding);
        QRectF badge(0, 0, 10 + 7 * static_cast<double>(number.size()), 17);
        badge.moveCenter(box.rect.topLeft() + QPointF(1, 0));
        m_painter.setFont(font);
        m_painter.setPen(QPen(m_colors.background, 1.5));
        m_painter.setBrush(m_colors.of(Status::Origin).edge);
        m_painter.drawRoundedRect(badge, badge.height() / 2, badge.height() / 2);
        m_painter.drawText(badge, Qt::AlignCenter, number);
    }

    void paintEdges(const SceneBox &box)
    {
        for (const SceneEdge &edge : m_scene.edgesIn(box)) {
            const bool isAtCurrent = m_viewport.current != 0 && &m_scene.boxes[m_viewport.current] != &box
                && (edge.from == m_viewport.current || edge.to == m_viewport.current);
            if ((!edge.isMinor || isAtCurrent) && edge.bounds.intersects(m_viewport.visible))
                paintEdge(edge, isAtCurrent);
        }
        if (m_isSketch)
            return;
        m_painter.setOpacity(box.isDimmed ? dimmedOpacity : 1);
        m_painter.setPen(QPen(m_colors.muted, 1.2));
        m_painter.setBrush(m_colors.background);
        for (const QRectF &port : {box.inputPort, box.outputPort}) {
            if (!port.isEmpty())
                m_painter.drawEllipse(port);
        }
    }

    /// Stroking takes as long as a path is, and an edge can be hundreds of screens long.
    QPainterPath getVisiblePath(const QPolygonF &curve) const
    {
        const QRectF shown = m_viewport.visible.adjusted(-20, -20, 20, 20);
        if (curve.boundingRect().height() < 2 * shown.height())
            return pathOfCurve(curve);
        const QPolygonF line = pathOfCurve(curve).toSubpathPolygons().value(0);
        QPainterPath path;
        for (qsizetype point = 1; point < line.size(); ++point) {
            const QLineF step(line[point - 1], line[point]);
            if (std::max(step.y1(), step.y2()) < shown.top() || std::min(step.y1(), step.y2()) > shown.bottom())
                continue;
            const auto cut = [&](QPointF end) {
                const double y = std::clamp(end.y(), shown.top(), shown.bottom());
                return y == end.y() ? end : step.pointAt((y - step.y1()) / step.dy());
            };
            if (path.elementCount() == 0 || path.currentPosition() != cut(step.p1()))
                path.moveTo(cut(step.p1()));
            path.lineTo(cut(step.p2()));
        }
        return path;
    }

    void paintEdge(const SceneEdge &edge, bool isAtCurrent)
    {
        const bool isOrder = edge.style == EdgeStyle::Order;
        const double strength = edge.status >= Status::Inherited ? edge.strength : 0;
        const QColor color = isOrder
            ? m_colors.faint
            : blend(m_colors.of(Status::Identical).edge, m_colors.of(edge.status).edge, 0.5 + strength / 2);
        if (m_isSketch && edge.bounds.height() * m_viewport.scale < 3)
            return;
        m_painter.setOpacity(edge.isDimmed ? dimmedOpacity : 1);
        m_painter.setBrush(Qt::NoBrush);
        if (m_isSketch) {
            m_painter.setPen(QPen(color, 0));
            m_painter.drawPath(pathOfCurve(edge.curve));
            return;
        }
        const double width = 1.1 + strength + (isAtCurrent ? 0.5 : 0);
        QPen pen(color, isOrder ? 1.8 : width, Qt::SolidLine, isOrder ? Qt::RoundCap : Qt::FlatCap);
        if (edge.style != EdgeStyle::Certain)
            pen.setDashPattern(isOrder ? QList<qreal>{0.01, 2.6} : QList<qreal>{3.5, 2.5});
        m_painter.setPen(pen);
        if (isOrder) {
            m_painter.drawPath(getVisiblePath(edge.curve));
            return;
        }

        constexpr double headLength = 7;
        QPolygonF shaft = edge.curve;
        const QPointF tip = shaft.back();
        const auto before = std::find_if(shaft.rbegin(), shaft.rend(),
                                         [tip](QPointF point) { return (point - tip).manhattanLength() >= 3; });
        const QPointF back = before == shaft.rend() ? QPointF(0, -1) : (*before - tip) / QLineF(tip, *before).length();
        const QPointF across = QPointF(back.y(), -back.x()) * 3.4;
        shaft.back() += back * (headLength - 1);
        shaft[shaft.size() - 2] += back * (headLength - 1);
        m_painter.drawPath(getVisiblePath(shaft));
        m_painter.setPen(Qt::NoPen);
        m_painter.setBrush(color);
        m_painter.drawPolygon(QPolygonF({tip, tip + back * headLength + across, tip + back * headLength - across}));
        if (m_viewport.scale >= smallestScaleForCaptions && !edge.labelRect.isEmpty()) {
            m_painter.setFont(m_scene.metrics.caption);
            m_painter.setPen(m_colors.muted);
            m_painter.drawText(edge.labelRect, Qt::AlignCenter | Qt::TextDontClip, edge.label);
        }
    }

    void paintCurrent()
    {
        if (m_viewport.current == 0)
            return;
        const SceneBox &box = m_scene.boxes[m_viewport.current];
        const double pixel = 1 / std::min(m_viewport.scale, 1.0);
        const double gap = 3 * pixel;
        m_painter.setPen(QPen(m_colors.accent, 2 * pixel));
        m_painter.setBrush(Qt::NoBrush);
        paintFrame(box.rect.adjusted(-gap, -gap, gap, gap), getRadius(box) + gap);
        if (m_viewport.scale >= smallestScaleForWords && !box.labelOn(m_viewport.side).title.isEmpty())
            paintBadge(box);
    }

    /// From afar, large modules are named and findings marked at a size that does not shrink.
    void paintLandmarks(const std::vector<const SceneBox *> &openBoxes)
    {
        constexpr double shortestNamedBox = 30;
        const auto onScreen = [this](const QRectF &rect) {
            return QRectF((rect.topLeft() - m_viewport.visible.topLeft()) * m_viewport.scale,
                          rect.size() * m_viewport.scale);
        };
        const double left = onScreen(m_scene.bounds()).right() + 8;
        double freeFrom = std::numeric_limits<double>::lowest();
        m_painter.save();
        m_painter.setRenderHint(QPainter::Antialiasing);
        m_painter.setFont(m_scene.metrics.caption);
        for (const SceneBox *box : std::span(openBoxes).subspan(1)) {
            const QRectF position = onScreen(box->rect);
            if (position.height() < shortestNamedBox || position.top() < freeFrom)
                continue;
            freeFrom = position.top() + m_scene.metrics.captionHeight;
            m_painter.setPen(m_colors.of(box->status).note);
            m_painter.drawText(QPointF(left, freeFrom - 4), box->labelOn(m_viewport.side).title);
        }
        m_painter.setPen(QPen(m_colors.background, 1.5));
        m_painter.setBrush(m_colors.of(Status::Origin).edge);
        for (const SceneBox &box : m_scene.boxes) {
            if (box.status == Status::Origin && !box.isOpen && box.rect.intersects(m_viewport.visible))
                m_painter.drawEllipse(onScreen(box.rect).center(), 5, 5);
        }
        m_painter.restore();
    }

    QPainter &m_painter;
    const GraphScene &m_scene;
    const GraphColors &m_colors;
    const GraphViewport &m_viewport;
    bool m_isSketch; ///< Plain rectangles and hairlines.
};

} // namespace

GraphColors::GraphColors(const QPalette &palette)
    : background(inkColor(palette, 0))
    , text(inkColor(palette, 1))
    , muted(mutedColor(palette))
    , faint(inkColor(palette, 0.42))
    , accent(palette.color(QPalette::Link))
    , moduleFills({inkColor(palette, 0.035), inkColor(palette, 0.008)})
{
    for (std::size_t index = 0; index < statusCount; ++index) {
        const auto status = static_cast<Status>(index);
        const QColor color = statusColor(status, palette);
        OfStatus &colors = statuses.at(index);
        // Healthy parts stay neutral, so that the eye goes to the rest.
        if (status >= Status::Inherited)
            colors = {statusFill(status, palette), blend(background, color, status == Status::Origin ? 0.85 : 0.6),
                      color, color};
        else
            colors = {inkColor(palette, isDark(palette) ? 0.07 : 0),
                      inkColor(palette, status == Status::Unpaired ? 0.5 : 0.28), inkColor(palette, 0.5), muted};
        colors.icon = statusIcon(status, palette).pixmap(32).toImage();
    }
}

void paintScene(QPainter &painter, const GraphScene &scene, const GraphColors &colors, const GraphViewport &viewport)
{
    ScenePainter(painter, scene, colors, viewport).paint();
}

QRectF getToggleArea(const SceneBox &box, const GraphMetrics &metrics)
{
    constexpr double width = GraphMetrics::iconSize + 1.5 * GraphMetrics::padding;
    const double height = box.isOpen ? metrics.headerHeight : box.rect.height();
    return box.isExpandable ? QRectF(box.rect.right() - width, box.rect.top(), width, height) : QRectF();
}

} // namespace driftscope
