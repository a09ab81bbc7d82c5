// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/plots/SeriesMarks.h"

#include "views/Theme.h"
#include "views/plots/PlotStyle.h"

#include <cmath>

namespace driftscope {

void paintSeriesMark(QPainter &painter, QPointF centre, double radius, const QColor &color, bool isBackward)
{
    painter.setPen(Qt::NoPen);
    painter.setBrush(color);
    const double half = radius * 1.25;
    if (isBackward)
        painter.drawPolygon(QPolygonF({{-half, 0}, {radius, -half}, {radius, half}}).translated(centre));
    else
        painter.drawEllipse(centre, radius, radius);
}

QColor roundingBandColor(const QPalette &palette)
{
    QColor color = statusColor(Status::Rounding, palette);
    color.setAlphaF(0.16F);
    return color;
}

SeriesMarks::SeriesMarks(QCustomPlot *plot)
    : QCPLayerable(plot)
{
}

QPointF SeriesMarks::getPosition(std::size_t index) const
{
    return {mParentPlot->xAxis->coordToPixel(static_cast<double>(index)),
            mParentPlot->yAxis->coordToPixel(m_series.points[index].level)};
}

std::pair<std::size_t, std::size_t> SeriesMarks::indicesBetween(double left, double right) const
{
    const auto indexOf = [this](double pixel) {
        const double index = std::ceil(mParentPlot->xAxis->pixelToCoord(pixel));
        return index > 0 ? static_cast<std::size_t>(std::min(index, static_cast<double>(m_series.points.size()))) : 0;
    };
    return {indexOf(left), indexOf(right)};
}

std::optional<std::size_t> SeriesMarks::indexAt(QPointF position) const
{
    constexpr double reach = 12;
    constexpr double findingReach = 5;
    for (const auto &[finding, index] : m_series.findings) {
        if (QLineF(getPosition(index), position).length() <= findingReach)
            return index;
    }
    std::optional<std::size_t> nearest;
    double shortest = std::numeric_limits<double>::max();
    const auto [first, last] = indicesBetween(position.x() - reach, position.x() + reach);
    for (std::size_t index = first; index < last; ++index) {
        const QPointF offset = getPosition(index) - position;
        if (const double distance = QPointF::dotProduct(offset, offset); distance < shortest) {
            shortest = distance;
            nearest = index;
        }
    }
    return nearest;
}

void SeriesMarks::applyDefaultAntialiasingHint(QCPPainter *painter) const
{
    painter->setRenderHint(QPainter::Antialiasing);
}

QRect SeriesMarks::clipRect() const
{
    return mParentPlot->axisRect()->rect();
}

void SeriesMarks::draw(QCPPainter *painter)
{
    if (m_series.points.empty() || clipRect().isEmpty())
        return;
    drawBackwardStretches(*painter);
    if (m_series.hasReference && m_series.kind == PlotQuantity::Kind::Error)
        drawBand(*painter);
    else if (m_series.hasReference)
        drawMarks(*painter, true);
    drawMarks(*painter, false);
    drawSelection(*painter);
    drawFindings(*painter);
}

QColor SeriesMarks::getColor(Status status) const
{
    const bool isPlainNorm = m_series.kind == PlotQuantity::Kind::Norm && status != Status::Origin;
    return isPlainNorm ? targetColor(mParentPlot->palette()) : statusColor(status, mParentPlot->palette());
}

void SeriesMarks::drawBackwardStretches(QPainter &painter) const
{
    const QRect area = clipRect();
    QColor shade = inkColor(mParentPlot->palette(), 1);
    shade.setAlphaF(0.045F);
    for (int x = area.left(); x <= area.right(); ++x) {
        const double index = std::round(mParentPlot->xAxis->pixelToCoord(x));
        if (index >= 0 && index < static_cast<double>(m_series.points.size())
            && m_series.points[static_cast<std::size_t>(index)].isBackward)
            painter.fillRect(x, area.top(), 1, area.height(), shade);
    }
}

std::vector<int> SeriesMarks::computeBandTops() const
{
    const QRect area = clipRect();
    std::vector<int> tops(static_cast<std::size_t>(area.width() / bandStep + 1), area.bottom() + 1);
    // Each point owns the half step on either side of it.
    const double halfWidth = std::max(area.width() / mParentPlot->xAxis->range().size(), double{bandStep}) / 2;
    for (std::size_t column = 0; column < tops.size(); ++column) {
        const double centre = area.left() + (static_cast<double>(column) + 0.5) * bandStep;
        const auto [first, last] = indicesBetween(centre - halfWidth, centre + halfWidth);
        float highest = unknownError;
        for (std::size_t index = first; index < last; ++index)
            highest = std::fmax(highest, m_series.points[index].referenceLevel);
        if (!std::isnan(highest))
            tops[column] = qRound(mParentPlot->yAxis->coordToPixel(highest));
    }
    // An origin is not within rounding, even if its neighbours tolerate more or its argument proves it.
    constexpr int clearance = 10;
    const auto [first, last] = indicesBetween(area.left(), area.right() + 1);
    for (std::size_t index = first; index < last; ++index) {
        if (m_series.points[index].status != Status::Origin)
            continue;
        const QPoint position = getPosition(index).toPoint() - QPoint(area.left(), 0);
        const auto end = std::min(tops.size(), static_cast<std::size_t>((position.x() + clearance) / bandStep + 1));
        for (auto column = static_cast<std::size_t>(std::max(position.x() - clearance, 0) / bandStep); column < end;
             ++column)
            tops[column] = std::max(tops[column], position.y() + clearance);
    }
    return tops;
}

void SeriesMarks::drawBand(QPainter &painter) const
{
    const QRect area = clipRect();
    const QColor color = roundingBandColor(mParentPlot->palette());
    int x = area.left();
    for (const int top : computeBandTops()) {
        if (top <= area.bottom())
            painter.fillRect(x, top, bandStep, area.bottom() - top + 1, color);
        x += bandStep;
    }
}

void SeriesMarks::drawMarks(QPainter &painter, bool ofReference) const
{
    constexpr int cell = 3;
    constexpr int spriteSize = 12;
    const QRect area = clipRect();
    const auto [firstShown, lastShown] = indicesBetween(area.left(), area.right() + 1);
    const double spacing = area.width() / static_cast<double>(std::max<std::size_t>(lastShown - firstShown, 1));
    const double radius = std::clamp(spacing * 0.5, 1.6, 3.0) + (ofReference ? 1 : 0);
    const double top = mParentPlot->yAxis->range().upper;
    const double cellsPerLevel = area.height() / mParentPlot->yAxis->range().size() / cell;

    std::array<std::vector<QPointF>, statusCount * 2> places;
    std::vector<const SeriesPoint *> column(static_cast<std::size_t>(area.height() / cell + 1));
    for (int x = area.left(); x <= area.right(); x += cell) {
        const auto [first, last] = indicesBetween(x, x + cell);
        for (const SeriesPoint &point : std::span(m_series.points).subspan(first, last - first)) {
            const double row = (top - (ofReference ? point.referenceLevel : point.level)) * cellsPerLevel;
            if (std::isnan(row) || row < 0 || row >= static_cast<double>(column.size()))
                continue;
            if (const SeriesPoint *&worst = column[static_cast<std::size_t>(row)];
                !worst || point.status > worst->status)
                worst = &point;
        }
        for (const SeriesPoint *&worst : column) {
            if (const SeriesPoint *point = std::exchange(worst, nullptr)) {
                places[static_cast<std::size_t>(point->status) * 2 + (point->isBackward ? 1 : 0)].emplace_back(
                    mParentPlot->xAxis->coordToPixel(static_cast<double>(point - m_series.points.data())),
                    mParentPlot->yAxis->coordToPixel(ofReference ? point->referenceLevel : point->level));
            }
        }
    }

    const QPointF middle(spriteSize / 2.0, spriteSize / 2.0);
    for (std::size_t look = 0; look < places.size(); ++look) {
        QPixmap sprite(QSize(spriteSize, spriteSize) * mParentPlot->devicePixelRatioF());
        sprite.setDevicePixelRatio(mParentPlot->devicePixelRatioF());
        sprite.fill(Qt::transparent);
        QPainter spritePainter(&sprite);
        spritePainter.setRenderHint(QPainter::Antialiasing);
        const QColor color = ofReference ? benchColor(mParentPlot->palette()) : getColor(static_cast<Status>(look / 2));
        paintSeriesMark(spritePainter, middle, radius, color, look % 2 == 1);
        spritePainter.end();
        for (const QPointF position : places[look])
            painter.drawPixmap((position - middle).toPoint(), sprite);
    }
}

void SeriesMarks::drawFindings(QPainter &painter) const
{
    constexpr std::size_t maxBadges = 9;
    constexpr double radius = 7;
    const QPalette &palette = mParentPlot->palette();
    QFont font = captionFont(mParentPlot->font());
    font.setBold(true);
    painter.setFont(font);
    // The most important is drawn last, so that it lies on top.
    for (std::size_t rank = std::min(m_series.findings.size(), maxBadges); rank-- > 0;) {
        const QPointF centre = getPosition(m_series.findings[rank].second);
        painter.setPen(QPen(palette.base(), 1.5));
        painter.setBrush(statusColor(Status::Origin, palette));
        painter.drawEllipse(centre, radius, radius);
        painter.drawText(QRectF(centre.x() - radius, centre.y() - radius, 2 * radius, 2 * radius), Qt::AlignCenter,
                         QString::number(m_series.findings[rank].first + 1));
    }
}

void SeriesMarks::drawSelection(QPainter &painter) const
{
    if (!m_selection)
        return;
    const std::size_t index = m_series.indexNear(m_selection);
    const QPointF centre = getPosition(index);
    const QColor color = mParentPlot->palette().color(QPalette::Link);
    painter.fillRect(qRound(centre.x()), clipRect().top(), 1, clipRect().height(), color);
    if (m_series.points[index].pair != m_selection)
        return;
    const bool isFinding
        = std::ranges::count(m_series.findings, index, &std::pair<std::size_t, std::size_t>::second) > 0;
    painter.setPen(QPen(color, 1.5));
    painter.setBrush(Qt::NoBrush);
    painter.drawEllipse(centre, isFinding ? 8.5 : 5, isFinding ? 8.5 : 5);
}

} // namespace driftscope
