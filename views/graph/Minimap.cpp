// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/Minimap.h"

#include "views/Theme.h"
#include "views/plots/PlotStyle.h"

#include <QMouseEvent>
#include <QPainter>

namespace driftscope {

Minimap::Minimap(QWidget *parent)
    : QWidget(parent)
{
    setAccessibleName(tr("Overview of the graph"));
    setCursor(Qt::PointingHandCursor);
    hide();
}

void Minimap::setScene(GraphScenePtr scene)
{
    m_scene = std::move(scene);
    m_overview = {};
    update();
}

void Minimap::setVisiblePart(const QRectF &visible)
{
    m_visible = visible;
    setVisible(m_scene && m_scene->boxes.size() > 1 && !visible.contains(m_scene->bounds()));
    update();
}

QTransform Minimap::sceneToMap() const
{
    constexpr double margin = 7;
    return QTransform::fromTranslate(margin, margin)
        .scale((width() - 2 * margin) / m_scene->bounds().width(),
               (height() - 2 * margin) / m_scene->bounds().height());
}

void Minimap::drawOverview()
{
    m_overview = QPixmap(size() * devicePixelRatioF());
    m_overview.setDevicePixelRatio(devicePixelRatioF());
    m_overview.fill(Qt::transparent);
    QPainter painter(&m_overview);
    const QTransform transform = sceneToMap();
    const QColor quiet = inkColor(palette(), 0.25);
    const QColor open = inkColor(palette(), 0.06);
    const QColor inherited = blend(inkColor(palette(), 0), statusColor(Status::Inherited, palette()), 0.6);
    std::vector<QRectF> origins;
    for (const SceneBox &box : std::span(m_scene->boxes).subspan(1)) {
        QRectF position = transform.mapRect(box.rect);
        position.setSize(position.size().expandedTo({1, 1}));
        if (box.status == Status::Origin && !box.isOpen)
            origins.push_back(position.adjusted(0, -0.5, 1, 0.5));
        else
            painter.fillRect(position, box.isOpen ? open : box.status == Status::Inherited ? inherited : quiet);
    }
    for (const QRectF &position : origins)
        painter.fillRect(position, statusColor(Status::Origin, palette()));
}

void Minimap::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange)
        m_overview = {};
    QWidget::changeEvent(event);
}

void Minimap::mouseMoveEvent(QMouseEvent *event)
{
    if (event->buttons() != Qt::NoButton)
        mousePressEvent(event);
}

void Minimap::mousePressEvent(QMouseEvent *event)
{
    if (m_scene)
        Q_EMIT centreRequested(sceneToMap().inverted().map(event->position()));
}

void Minimap::paintEvent(QPaintEvent *)
{
    if (!m_scene)
        return;
    if (m_overview.size() != size() * devicePixelRatioF())
        drawOverview();
    QPainter painter(this);
    painter.setRenderHint(QPainter::Antialiasing);
    painter.setPen(borderColor(palette()));
    painter.setBrush(palette().base());
    painter.drawRoundedRect(QRectF(rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6);
    painter.drawPixmap(0, 0, m_overview);
    const QRectF frame = sceneToMap().mapRect(m_visible).adjusted(-1, -1, 1, 1) & QRectF(rect()).adjusted(3, 3, -3, -3);
    QColor accent = palette().color(QPalette::Link);
    painter.setPen(accent);
    accent.setAlphaF(0.1F);
    painter.setBrush(accent);
    painter.drawRoundedRect(frame, 2, 2);
}

} // namespace driftscope
