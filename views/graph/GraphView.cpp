// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/GraphView.h"

#include "views/Theme.h"
#include "views/graph/BoxContent.h"
#include "views/graph/Minimap.h"
#include "views/plots/PlotStyle.h"

#include <QApplication>
#include <QKeyEvent>
#include <QPainter>
#include <QToolTip>

#include <algorithm>
#include <cmath>

namespace driftscope {
namespace {

constexpr double maxScale = 3;
constexpr double readableScale = 0.75;
constexpr double screenMargin = 24;

} // namespace

GraphView::GraphView(QWidget *parent)
    : QWidget(parent)
    , m_colors(palette())
    , m_minimap(new Minimap(this))
{
    setAccessibleName(tr("Graph of modules and data flow"));
    setAttribute(Qt::WA_OpaquePaintEvent);
    setFocusPolicy(Qt::StrongFocus);
    setMouseTracking(true);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    connect(m_minimap, &Minimap::centreRequested, this,
            [this](QPointF centre) { setCamera({centre, m_camera.scale}); });
}

void GraphView::setScene(GraphScenePtr scene)
{
    m_scene = std::move(scene);
    m_current = m_hovered = 0;
    updateMinimap();
    update();
}

void GraphView::updateMinimap()
{
    // Side by side, the bench's minimap serves both.
    m_minimap->setScene(m_side == GraphSide::Target ? nullptr : m_scene);
    m_minimap->setVisiblePart(visiblePart());
}

void GraphView::setSide(GraphSide side)
{
    if (std::exchange(m_side, side) == side)
        return;
    if (m_scene)
        centreOn(m_current); // And again after the resize that follows.
    updateMinimap();
    update();
}

void GraphView::setPlaceholder(const QString &text)
{
    m_placeholder = text;
    update();
}

void GraphView::setCurrent(std::uint32_t box)
{
    m_current = box;
    setAccessibleDescription(box == 0 ? QString()
                                      : explainBox(m_scene->index->comparison(), m_scene->boxes[box]).join(u'\n'));
    update();
}

void GraphView::setCamera(Camera camera)
{
    if (!m_scene)
        return;
    // The centre stays over the graph, so it cannot be lost.
    const QRectF &bounds = m_scene->bounds();
    camera.centre = {std::clamp(camera.centre.x(), bounds.left(), bounds.right()),
                     std::clamp(camera.centre.y(), bounds.top(), bounds.bottom())};
    if (std::exchange(m_camera, camera) == camera)
        return;
    m_isCentred = false;
    m_minimap->setVisiblePart(visiblePart());
    update();
    Q_EMIT cameraChanged(camera);
}

QRectF GraphView::visiblePart() const
{
    // On whole pixels, which keeps outlines sharp.
    const QPoint corner = (m_camera.centre * m_camera.scale - QPointF(width(), height()) / 2).toPoint();
    return {QPointF(corner) / m_camera.scale, QSizeF(size()) / m_camera.scale};
}

double GraphView::fittingScale() const
{
    const QSizeF room = QSizeF(width() - screenMargin, height() - screenMargin).expandedTo({1, 1});
    return std::min({room.width() / m_scene->bounds().width(), room.height() / m_scene->bounds().height(), 1.0});
}

void GraphView::zoomBy(double factor)
{
    zoomAround(QRectF(rect()).center(), factor);
}

void GraphView::zoomAround(QPointF screenPoint, double factor)
{
    if (!m_scene)
        return;
    const double scale = std::clamp(m_camera.scale * factor, std::min(fittingScale(), 0.2), maxScale);
    const QPointF fromCentre = screenPoint - QRectF(rect()).center();
    setCamera({m_camera.centre + fromCentre / m_camera.scale - fromCentre / scale, scale});
}

void GraphView::panBy(QPointF screenOffset)
{
    setCamera({m_camera.centre - screenOffset / m_camera.scale, m_camera.scale});
}

void GraphView::zoomToFit()
{
    if (m_scene)
        setCamera({m_scene->bounds().center(), fittingScale()});
}

void GraphView::centreOn(std::uint32_t box)
{
    const QRectF &position = m_scene->boxes[box].rect;
    // Half a pane is too narrow for most modules at full size, so side by side the module around the box sets the
    // scale.
    const bool isSplit = m_side != GraphSide::Merged;
    const double minScale = isSplit ? 0.5 : 0.6;
    const QRectF &fitted = isSplit ? m_scene->boxes[m_scene->boxes[box].parent].rect : position;
    const double fitting = box == 0 ? fittingScale() : (width() - screenMargin - 1) / fitted.width();
    const double scale = std::clamp(fitting, minScale, m_camera.scale < readableScale ? 1 : m_camera.scale);
    const QSizeF reach = QSizeF(width() - screenMargin, height() - screenMargin) / (2 * scale);
    QPointF centre(position.center().x(), std::min(position.center().y(), position.top() + reach.height()));
    // Then shift, to show the whole width of the widest module around it that fits, and no empty space beyond the
    // graph.
    for (std::uint32_t around = box; around != 0 && m_scene->boxes[around].rect.width() <= 2 * reach.width();
         around = m_scene->boxes[around].parent)
        centre.setX(m_scene->boxes[around].rect.center().x());
    if (isSplit && fitted.width() > 2 * reach.width())
        centre.setX(std::clamp(centre.x(), fitted.left() + reach.width(),
                               std::max(fitted.left() + reach.width(), fitted.right() - reach.width())));
    const double room = std::min(reach.height(), m_scene->bounds().height() / 2);
    centre.setY(std::clamp(centre.y(), room, m_scene->bounds().height() - room));
    setCamera({centre, scale});
    m_isCentred = true;
}

void GraphView::scrollTo(std::uint32_t box)
{
    const double margin = screenMargin / m_camera.scale;
    const QRectF visible = visiblePart().adjusted(margin, margin, -margin, -margin);
    const QRectF &position = m_scene->boxes[box].rect;
    const auto shift = [](double first, double last, double firstShown, double lastShown) {
        return std::min(std::max(last - lastShown, 0.0), first - firstShown);
    };
    const QPointF offset(shift(position.left(), position.right(), visible.left(), visible.right()),
                         shift(position.top(), position.bottom(), visible.top(), visible.bottom()));
    setCamera({m_camera.centre + offset, m_camera.scale});
}

void GraphView::moveTo(std::uint32_t box)
{
    if (box == 0 || box >= m_scene->boxes.size())
        return;
    scrollTo(box);
    Q_EMIT boxChosen(box);
}

bool GraphView::event(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange) {
        m_colors = GraphColors(palette());
    } else if (event->type() == QEvent::Leave) {
        m_hovered = 0;
        update();
    } else if (event->type() == QEvent::ToolTip) {
        const auto *help = static_cast<QHelpEvent *>(event);
        showTooltip(help->pos(), help->globalPos());
        return true;
    } else if (event->type() == QEvent::NativeGesture) {
        if (const auto *gesture = static_cast<QNativeGestureEvent *>(event);
            gesture->gestureType() == Qt::ZoomNativeGesture)
            zoomAround(gesture->position(), 1 + gesture->value());
    }
    return QWidget::event(event);
}

void GraphView::showTooltip(QPoint position, QPoint globalPosition)
{
    if (!m_scene)
        return;
    const Comparison &comparison = m_scene->index->comparison();
    const std::uint32_t box = getBoxAt(position);
    if (const SceneEdge *edge = m_scene->getEdgeAt(box, toScene(position), 4))
        QToolTip::showText(globalPosition, tooltipOfLines(explainEdge(comparison, *edge)), this);
    else if (box != 0)
        QToolTip::showText(globalPosition, tooltipOfLines(explainBox(comparison, m_scene->boxes[box])), this);
    else
        QToolTip::hideText();
}

void GraphView::contextMenuEvent(QContextMenuEvent *event)
{
    if (const std::uint32_t box = getBoxAt(event->pos()); box != 0 && event->reason() == QContextMenuEvent::Mouse)
        Q_EMIT boxChosen(box);
    Q_EMIT menuRequested(event->globalPos());
}

void GraphView::keyPressEvent(QKeyEvent *event)
{
    constexpr double panStep = 60;
    const int key = event->key();
    const QPoint arrow((key == Qt::Key_Right) - (key == Qt::Key_Left), (key == Qt::Key_Down) - (key == Qt::Key_Up));
    if (!m_scene || event->modifiers().testAnyFlags(Qt::ControlModifier | Qt::AltModifier)) {
        QWidget::keyPressEvent(event);
        return;
    }
    const SceneBox &box = m_scene->boxes[m_current];
    const bool togglesEitherWay = key == Qt::Key_Return || key == Qt::Key_Enter || key == Qt::Key_Space;
    if (!arrow.isNull() && event->modifiers().testFlag(Qt::ShiftModifier))
        panBy(-arrow * panStep);
    else if (m_current != 0 && box.isExpandable && (togglesEitherWay || arrow.x() == (box.isOpen ? -1 : 1)))
        Q_EMIT toggleRequested(m_current);
    else if (key == Qt::Key_Down || (key == Qt::Key_Right && box.isOpen))
        moveTo(m_current + 1);
    else if (key == Qt::Key_Up)
        moveTo(m_current - 1);
    else if (key == Qt::Key_Left)
        moveTo(box.parent);
    else if (key == Qt::Key_Home || key == Qt::Key_End)
        moveTo(key == Qt::Key_Home ? 1 : static_cast<std::uint32_t>(m_scene->boxes.size() - 1));
    else if (key == Qt::Key_PageUp || key == Qt::Key_PageDown)
        panBy({0, (key == Qt::Key_PageUp ? 0.8 : -0.8) * height()});
    else
        QWidget::keyPressEvent(event);
}

bool GraphView::isOnToggle(QPointF screenPoint) const
{
    const std::uint32_t box = getBoxAt(screenPoint);
    return box != 0 && getToggleArea(m_scene->boxes[box], m_scene->metrics).contains(toScene(screenPoint));
}

void GraphView::mouseDoubleClickEvent(QMouseEvent *event)
{
    // The first click on a chevron has toggled already.
    const std::uint32_t box = getBoxAt(event->position());
    if (event->button() == Qt::LeftButton && box != 0 && box == m_current && m_scene->boxes[box].isExpandable
        && !m_hasJustToggled)
        Q_EMIT toggleRequested(box);
}

void GraphView::mouseMoveEvent(QMouseEvent *event)
{
    if (m_grip && event->buttons() != Qt::NoButton) {
        m_isDragging |= (event->position() - *m_grip).manhattanLength() >= QApplication::startDragDistance();
        if (m_isDragging) {
            setCursor(Qt::ClosedHandCursor);
            panBy(event->position() - *std::exchange(m_grip, event->position()));
        }
        return;
    }
    setCursor(isOnToggle(event->position()) ? Qt::PointingHandCursor : Qt::ArrowCursor);
    const std::uint32_t box = getBoxAt(event->position());
    const std::uint32_t hovered = box != 0 && (!m_scene->boxes[box].isOpen || isOnToggle(event->position())) ? box : 0;
    if (std::exchange(m_hovered, hovered) != hovered)
        update();
}

void GraphView::mousePressEvent(QMouseEvent *event)
{
    m_isDragging = false;
    if (event->button() != Qt::RightButton)
        m_grip = event->position();
}

void GraphView::mouseReleaseEvent(QMouseEvent *event)
{
    unsetCursor();
    const bool isClick = std::exchange(m_grip, std::nullopt) && !m_isDragging && event->button() == Qt::LeftButton;
    const std::uint32_t box = getBoxAt(event->position());
    if (!isClick || box == 0)
        return;
    m_hasJustToggled = isOnToggle(event->position());
    if (m_hasJustToggled)
        Q_EMIT toggleRequested(box);
    else
        Q_EMIT boxChosen(box);
}

void GraphView::wheelEvent(QWheelEvent *event)
{
    constexpr double notch = 120;
    if (event->modifiers().testFlag(Qt::ControlModifier))
        zoomAround(event->position(), std::pow(1.2, event->angleDelta().y() / notch));
    else if (event->modifiers().testFlag(Qt::ShiftModifier))
        panBy(event->angleDelta().transposed());
    else
        panBy(event->pixelDelta().isNull() ? event->angleDelta() : event->pixelDelta());
}

void GraphView::resizeEvent(QResizeEvent *)
{
    if (m_isCentred && m_scene)
        centreOn(m_current);
    m_minimap->resize(
        QSize(76, 150).scaled(size().expandedTo({200, 200}) / 2.5, Qt::KeepAspectRatio).boundedTo({76, 150}));
    m_minimap->move(width() - m_minimap->width() - 10, height() - m_minimap->height() - 10);
    m_minimap->setVisiblePart(visiblePart());
}

void GraphView::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    painter.fillRect(rect(), m_colors.background);
    if (!m_scene || m_scene->boxes.size() == 1) {
        painter.setPen(m_colors.muted);
        painter.drawText(rect(), Qt::AlignCenter | Qt::TextWordWrap, m_placeholder);
        return;
    }
    paintScene(painter, *m_scene, m_colors, {visiblePart(), m_camera.scale, m_side, m_current, m_hovered});
    paintHeading(painter);
    if (m_side == GraphSide::Bench)
        painter.fillRect(0, 0, 2, height(), borderColor(palette()));
}

/// Names the side, and the open modules whose own titles have scrolled out of sight.
void GraphView::paintHeading(QPainter &painter) const
{
    QStringList path;
    for (std::uint32_t box = m_scene->getInnermostAt({m_camera.centre.x(), visiblePart().top()}); box != 0;
         box = m_scene->boxes[box].parent) {
        if (m_scene->boxes[box].isOpen)
            path.prepend(m_scene->boxes[box].labelOn(m_side).title);
    }
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setFont(m_scene->metrics.caption);
    double left = 8;
    const auto paintChip = [&](const QString &words, const QColor &color) {
        const QString text
            = painter.fontMetrics().elidedText(words, Qt::ElideLeft, width() - static_cast<int>(left) - 30);
        const QRectF chip(left + 0.5, 8.5, painter.fontMetrics().horizontalAdvance(text) + 16,
                          m_scene->metrics.captionHeight + 8);
        painter.setPen(borderColor(palette()));
        painter.setBrush(m_colors.background);
        painter.drawRoundedRect(chip, 5, 5);
        painter.setPen(color);
        painter.drawText(chip, Qt::AlignCenter, text);
        left += chip.width() + 6;
    };
    if (m_side == GraphSide::Target)
        paintChip(tr("Target"), targetColor(palette()));
    else if (m_side == GraphSide::Bench)
        paintChip(tr("Bench"), benchColor(palette()));
    if (!path.empty())
        paintChip(path.join(QStringLiteral("  ›  ")), m_colors.text);
}

} // namespace driftscope
