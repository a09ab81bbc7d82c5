// SPDX-License-Identifier: GPL-3.0-or-later
#include "views/Theme.h"
#include "views/plots/HeatMap.h"
#include "views/plots/PlotStyle.h"

#include <QPainter>

#include <cmath>

namespace driftscope {
namespace {

constexpr int heatIconSize = 14;

/// On a disc, so that it stands out from any fill.
void paintHeatIcon(QPainter &painter, QPointF centre, Status status, const QPalette &palette)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(palette.base());
    painter.drawEllipse(QPointF(centre.toPoint()), heatIconSize / 2.0, heatIconSize / 2.0);
    const QPoint corner = centre.toPoint() - QPoint(heatIconSize / 2, heatIconSize / 2);
    statusIcon(status, palette).paint(&painter, QRect(corner, QSize(heatIconSize, heatIconSize)));
}

} // namespace

QColor heatColor(HeatCell cell, const QPalette &palette)
{
    const QColor base = palette.color(QPalette::Base);
    if (cell.isBlank())
        return base;
    const std::optional<Status> status = cell.status();
    if (!status)
        return blend(base, palette.color(QPalette::Link), 0.06 + 0.8 * cell.heat());
    const QColor tint = status == Status::Inherited ? QColor(0xf0b400) : statusColor(*status, palette);
    return blend(base, tint, 0.12 + (status == Status::Origin ? 0.25 : 0) + 0.42 * cell.heat());
}

void HeatMap::paintEvent(QPaintEvent *)
{
    QPainter painter(viewport());
    painter.fillRect(viewport()->rect(), palette().base());
    if (m_grid.cells.empty() || m_area.isEmpty())
        return;
    if (m_picture.isNull()) {
        m_picture = QPixmap(viewport()->size() * devicePixelRatioF());
        m_picture.setDevicePixelRatio(devicePixelRatioF());
        m_picture.fill(palette().color(QPalette::Base));
        QPainter cellPainter(&m_picture);
        cellPainter.setFont(font());
        cellPainter.setClipRect(m_area.adjusted(-heatIconSize / 2, -heatIconSize / 2, heatIconSize, heatIconSize));
        if (std::min(m_cellSize.width(), m_cellSize.height()) >= heatIconSize + 3)
            paintRoomyCells(cellPainter);
        else
            paintDenseCells(cellPainter);
    }
    painter.drawPixmap(0, 0, m_picture);
    paintLabels(painter);
    if (m_current && computeRect(*m_current).intersects(m_area)) {
        const bool hasIcon = m_grid.at(*m_current).status() == Status::Origin;
        const double least = hasIcon ? heatIconSize + 4 : 7;
        QRectF frame({}, m_cellSize.expandedTo({least, least}));
        frame.moveCenter(computeRect(*m_current).center());
        painter.setRenderHint(QPainter::Antialiasing);
        painter.setPen(QPen(palette().color(hasFocus() ? QPalette::Link : QPalette::Text), 2));
        painter.drawRoundedRect(frame, 4, 4);
    }
}

void HeatMap::paintRoomyCells(QPainter &painter) const
{
    painter.setClipRect(m_area);
    painter.setRenderHint(QPainter::Antialiasing);
    const QRect shown = cellsIn(m_area);
    for (int row = shown.top(); row <= shown.bottom(); ++row) {
        for (int column = shown.left(); column <= shown.right(); ++column) {
            const HeatCell cell = m_grid.at({column, row});
            if (cell.isBlank())
                continue;
            const QRectF rect = computeRect({column, row}).toRect().adjusted(1, 1, -1, -1);
            const QColor fill = heatColor(cell, palette());
            painter.setPen(Qt::NoPen);
            painter.setBrush(fill);
            painter.drawRoundedRect(rect, 3, 3);

            const QString text = m_grid.getText && rect.width() > 48 ? m_grid.getText({column, row}) : QString();
            const int iconWidth = cell.status() ? heatIconSize + 5 : 0;
            const double width = iconWidth + painter.fontMetrics().horizontalAdvance(text);
            const bool hasText = !text.isEmpty() && width + 6 <= rect.width();
            const double left = rect.center().x() - (hasText ? width : heatIconSize) / 2;
            if (cell.status())
                paintHeatIcon(painter, {left + heatIconSize / 2.0, rect.center().y()}, *cell.status(), palette());
            if (hasText) {
                painter.setPen(qGray(fill.rgb()) > 125 ? Qt::black : Qt::white);
                painter.drawText(QRectF(left + iconWidth, rect.top(), width, rect.height()), Qt::AlignVCenter, text);
            }
        }
    }
}

void HeatMap::paintDenseCells(QPainter &painter) const
{
    // A tile is as many cells as make it wide and high enough to see.
    const QSize tile(std::ceil(2 / m_cellSize.width()), std::ceil(2 / m_cellSize.height()));
    const int gap = std::min(m_cellSize.width(), m_cellSize.height()) >= 4 ? 1 : 0;
    const QRect shown = cellsIn(m_area);
    std::vector<QPointF> origins;
    for (int column = shown.left(); column <= shown.right(); column += tile.width()) {
        for (int row = shown.top(); row <= shown.bottom(); row += tile.height()) {
            const QRect cells = QRect({column, row}, tile) & shown;
            const HeatCell worst = m_grid.at(findWorst(cells));
            const QRect rect(computeRect(cells.topLeft()).topLeft().toPoint(),
                             computeRect(cells.bottomRight()).bottomRight().toPoint() - QPoint(1 + gap, 1 + gap));
            painter.fillRect(rect & m_area, heatColor(worst, palette()));
            if (worst.status() == Status::Origin)
                origins.push_back(QRectF(rect).center());
        }
    }

    // Only origins keep their icon, the earliest first, and no icon covers another.
    constexpr std::size_t maxIcons = 60;
    painter.setRenderHint(QPainter::Antialiasing);
    std::vector<QPointF> marked;
    for (const QPointF centre : origins) {
        const auto isNear = [centre](QPointF other) { return (other - centre).manhattanLength() < 2 * heatIconSize; };
        if (marked.size() < maxIcons && std::ranges::none_of(marked, isNear)) {
            marked.push_back(centre);
            paintHeatIcon(painter, centre, Status::Origin, palette());
        }
    }
}

void HeatMap::paintLabels(QPainter &painter) const
{
    constexpr int gap = 8;
    painter.setFont(captionFont(font()));
    const QFontMetrics metrics = painter.fontMetrics();
    const int line = metrics.height();
    const QRect shown = cellsIn(m_area);
    const QRect gutter(gap / 2, m_area.top() - line - 3, m_area.left() - gap * 3 / 2, line);
    painter.setPen(mutedColor(palette()));
    painter.drawText(gutter.translated(0, -2), Qt::AlignRight, m_grid.rowTitle);
    painter.drawText(QRect(m_area.left(), gutter.top() - line, m_area.width(), line), 0, m_grid.columnTitle);

    painter.setPen(inkColor(palette(), 0.8));
    const int columnStride = labelStride(m_cellSize.width(), m_longestColumnLabel + gap);
    for (int column = 0; column <= shown.right(); column += columnStride) {
        const double x = computeRect({column, 0}).center().x();
        if (x >= m_area.left() && x <= m_area.right()) {
            painter.drawText(QRectF(x, gutter.top(), 0, line), Qt::AlignHCenter | Qt::TextDontClip,
                             m_grid.columns[column]);
        }
    }
    for (int row = 0; row <= shown.bottom(); row += labelStride(m_cellSize.height(), line + 2)) {
        const double y = computeRect({0, row}).center().y();
        if (y >= m_area.top() && y <= m_area.bottom()) {
            painter.drawText(QRectF(gutter.left(), y - line / 2.0, gutter.width(), line),
                             Qt::AlignRight | Qt::TextDontClip,
                             metrics.elidedText(m_grid.rows[row], Qt::ElideMiddle, gutter.width()));
        }
    }
}

} // namespace driftscope
