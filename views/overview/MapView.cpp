// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/Theme.h"
#include "views/overview/FigureView.h"
#include "views/overview/OverviewWidgets.h"
#include "views/plots/PlotStyle.h"

#include <QBoxLayout>
#include <QPainter>

#include <algorithm>
#include <cmath>
#include <utility>

namespace driftscope {
namespace {

class MapView : public FigureView
{
public:
    explicit MapView(OverviewMap map)
        : FigureView(map.rows.size(), map.columns.size())
        , m_map(std::move(map))
    {
        constexpr int gap = 10;
        int groupWidth = 0;
        int labelWidth = 0;
        for (const OverviewMap::Row &row : m_map.rows) {
            if (!row.group.empty())
                groupWidth = std::max(groupWidth, fontMetrics().horizontalAdvance(row.group.toQString()) + gap);
            if (!row.label.empty()) {
                labelWidth = std::max(labelWidth,
                                      QFontMetrics(captionFont(font())).horizontalAdvance(row.label.toQString()) + gap);
            }
        }
        m_left = groupWidth + labelWidth;
        setFixedHeight(static_cast<int>(m_map.computeRowTop(m_map.rows.size())) + axisLabelHeight);
    }

    QRectF getItemRect(std::size_t row, std::size_t column) const override
    {
        const auto getLeft = [&](std::size_t index) {
            return std::round(
                m_left + (width() - m_left) * static_cast<double>(index) / static_cast<double>(m_map.columns.size()));
        };
        return {getLeft(column), m_map.computeRowTop(row), getLeft(column + 1) - getLeft(column), m_map.getRowHeight()};
    }

protected:
    std::optional<TreeLink> getLink(Item item) const override
    {
        return m_map.rows[item.row].cells[item.column].transform(
            [](const OverviewMap::Cell &cell) { return cell.link; });
    }

    std::vector<TranslatableMessage> describeItem(Item item) const override
    {
        return m_map.describeCell(item.row, item.column);
    }

    void paintEvent(QPaintEvent *) override
    {
        QPainter painter(this);
        painter.setRenderHint(QPainter::Antialiasing);
        for (std::size_t row = 0; row < m_map.rows.size(); ++row) {
            const QRectF gutter(0, m_map.computeRowTop(row), m_left - 8, m_map.getRowHeight() - 1);
            painter.setFont(font());
            painter.setPen(palette().color(QPalette::Text));
            if (m_map.startsBand(row))
                painter.drawText(gutter, Qt::AlignVCenter | Qt::TextDontClip, m_map.rows[row].group.toQString());
            painter.setFont(captionFont(font()));
            painter.setPen(mutedColor(palette()));
            painter.drawText(gutter, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip,
                             m_map.rows[row].label.toQString());
            for (std::size_t column = 0; column < m_map.columns.size(); ++column) {
                if (const std::optional<OverviewMap::Cell> &cell = m_map.rows[row].cells[column])
                    drawCell(painter, *cell, getItemRect(row, column).adjusted(0, 0, -1, -1));
            }
        }
        drawColumnLabels(painter, m_map.columns, QRectF(rect()).adjusted(m_left, 0, 0, -axisLabelHeight));
        if (const std::optional<Item> &item = currentItem()) {
            painter.setPen(QPen(palette().color(QPalette::Link), 2));
            painter.setBrush(Qt::NoBrush);
            painter.drawRoundedRect(getItemRect(item->row, item->column).adjusted(1, 1, -2, -2), 2, 2);
        }
    }

private:
    void drawCell(QPainter &painter, const OverviewMap::Cell &cell, const QRectF &area) const
    {
        constexpr double minWidthForNumber = 58;
        const QColor base = palette().color(QPalette::Base);
        const bool isOrigin = cell.status == Status::Origin;
        const QColor tint = cell.status == Status::Inherited ? QColor(0xe8a800) : statusColor(cell.status, palette());
        painter.setPen(Qt::NoPen);
        painter.setBrush(blend(base, tint, cell.computeIntensity() * (isDark(palette()) && !isOrigin ? 0.75 : 1)));
        painter.drawRoundedRect(area, 2, 2);

        const QString number
            = area.width() >= minWidthForNumber ? toQString(formatFigureNumber(cell.error)) : QString();
        const bool hasIcon = isOrigin || (cell.status > Status::Rounding && area.width() >= 12);
        const int iconSize = isOrigin ? 16 : 11;
        // Icons and numbers line up down a column.
        const double inset = (area.width() - (number.isEmpty() ? iconSize : minWidthForNumber - 4)) / 2;
        const QRectF content = area.adjusted(inset, 0, -inset, 0);
        if (hasIcon) {
            const double left = content.left() + (number.isEmpty() ? 0 : (11 - iconSize) / 2.0);
            statusIcon(cell.status, palette())
                .paint(&painter, qRound(left), qRound(area.center().y() - iconSize / 2.0), iconSize, iconSize);
        }
        painter.setPen(isOrigin ? base : palette().color(QPalette::Text));
        painter.drawText(content, Qt::AlignRight | Qt::AlignVCenter | Qt::TextDontClip, number);
    }

    OverviewMap m_map;
    double m_left = 0; ///< The width of the row labels.
};

} // namespace

FigureWidgets createFigureWidgets(const OverviewMap &map, const QPalette &palette)
{
    QWidget *legend = createLegend();
    for (const Status status : map.listStatuses())
        legend->layout()->addWidget(
            createIconLabel(statusIcon(status, palette), describe(status, map.rules), TextStyle::Caption));
    return {new MapView(map), legend};
}

} // namespace driftscope
