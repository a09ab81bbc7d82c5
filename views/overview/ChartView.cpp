// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/Theme.h"
#include "views/overview/FigureView.h"
#include "views/overview/OverviewWidgets.h"
#include "views/plots/PlotStyle.h"

#include <QBoxLayout>
#include <QPainter>
#include <QPainterPath>

#include <algorithm>
#include <cmath>
#include <utility>

namespace driftscope {
namespace {

/// The second series is dashed, so that it shows where the two coincide.
QPen getSeriesPen(OverviewChart::Role role, const QPalette &palette)
{
    using enum OverviewChart::Role;
    const QColor color = role == Target ? targetColor(palette)
        : role == Bench                 ? benchColor(palette)
        : role == Error                 ? inkColor(palette, 0.75)
                                        : statusColor(Status::Rounding, palette);
    QPen pen(color, 1.8, Qt::SolidLine, Qt::FlatCap, Qt::RoundJoin);
    if (role == Bench || role == Limit)
        pen.setDashPattern({2.5, 2});
    return pen;
}

class ChartView : public FigureView
{
public:
    explicit ChartView(OverviewChart chart)
        : FigureView(1, chart.columns.size())
        , m_chart(std::move(chart))
    {
        setMinimumHeight(120);
    }

    QRectF getItemRect(std::size_t, std::size_t column) const override
    {
        const QRectF area = getPlotArea();
        const double columnWidth = area.width() / static_cast<double>(m_chart.columns.size());
        return {area.left() + columnWidth * static_cast<double>(column), 0, columnWidth, area.bottom()};
    }

protected:
    std::optional<TreeLink> getLink(Item item) const override { return m_chart.points[item.column].link; }
    std::vector<TranslatableMessage> describeItem(Item item) const override
    {
        return m_chart.describePoint(item.column);
    }

    void paintEvent(QPaintEvent *) override
    {
        QPainter painter(this);
        const QRectF area = getPlotArea();
        if (const std::optional<Item> &item = currentItem())
            painter.fillRect(getItemRect(0, item->column), inkColor(palette(), 0.06));
        painter.setFont(captionFont(font()));
        for (const OverviewChart::Tick &tick : m_chart.ticks) {
            const double y = std::round(area.bottom() - area.height() * tick.position);
            painter.setPen(inkColor(palette(), 0.1));
            painter.drawLine(QLineF(area.left(), y, area.right(), y));
            painter.setPen(mutedColor(palette()));
            painter.drawText(QRectF(0, y - 10, area.left() - 6, 20), Qt::AlignRight | Qt::AlignVCenter,
                             toQString(tick.label));
        }
        drawColumnLabels(painter, m_chart.columns, area);
        painter.setRenderHint(QPainter::Antialiasing);
        for (const OverviewChart::Series &series : m_chart.series)
            drawSeries(painter, series);
        drawMarks(painter);
    }

private:
    QRectF getPlotArea() const { return QRectF(rect()).adjusted(46, 8, 0, -axisLabelHeight); }

    QPointF getPoint(std::size_t column, double value) const
    {
        const QRectF area = getPlotArea();
        return {getItemRect(0, column).center().x(), area.bottom() - area.height() * m_chart.computePosition(value)};
    }

    void drawSeries(QPainter &painter, const OverviewChart::Series &series) const
    {
        QPainterPath path;
        for (std::size_t column = 0; column < series.values.size(); ++column) {
            if (std::isnan(series.values[column]))
                continue;
            if (column == 0 || std::isnan(series.values[column - 1]))
                path.moveTo(getPoint(column, series.values[column]));
            else
                path.lineTo(getPoint(column, series.values[column]));
        }
        painter.strokePath(path, getSeriesPen(series.role, palette()));
    }

    void drawMarks(QPainter &painter) const
    {
        const OverviewChart::Series &series = m_chart.series.front();
        const double columnWidth = getItemRect(0, 0).width();
        painter.setPen(Qt::NoPen);
        painter.setBrush(getSeriesPen(series.role, palette()).color());
        for (std::size_t column = 0; column < series.values.size(); ++column) {
            if (std::isnan(series.values[column]))
                continue;
            const QPoint center = getPoint(column, series.values[column]).toPoint();
            const Status status = m_chart.points[column].status;
            if (status >= Status::Inherited) {
                const int radius = status == Status::Origin ? 8 : std::clamp(static_cast<int>(columnWidth / 2), 4, 7);
                statusIcon(status, palette())
                    .paint(&painter, center.x() - radius, center.y() - radius, 2 * radius, 2 * radius);
            } else if (columnWidth >= 8) {
                painter.drawEllipse(getPoint(column, series.values[column]), 2.4, 2.4);
            }
        }
    }

    OverviewChart m_chart;
};

} // namespace

FigureWidgets createFigureWidgets(const OverviewChart &chart, const QPalette &palette)
{
    QWidget *legend = createLegend();
    for (const OverviewChart::Series &series : chart.series) {
        QPixmap key(32, 32);
        key.setDevicePixelRatio(2);
        key.fill(Qt::transparent);
        QPainter painter(&key);
        painter.setPen(getSeriesPen(series.role, palette));
        painter.drawLine(QLineF(0, 8, 16, 8));
        painter.end();
        legend->layout()->addWidget(createIconLabel(key, series.name, TextStyle::Caption));
    }
    return {new ChartView(chart), legend};
}

} // namespace driftscope
