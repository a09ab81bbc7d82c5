// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/inspector/MapPlots.h"

#include "views/Theme.h"
#include "views/plots/PlotStyle.h"

#include <qcustomplot.h>

#include <QAction>
#include <QApplication>
#include <QComboBox>
#include <QKeyEvent>
#include <QToolButton>

namespace driftscope {
namespace {

enum class MapQuantity : std::uint8_t { Difference, Target, Bench };

constexpr double heatMapZoomStep = 2;

/// @p range divided by @p factor, with the index at @p share of its length in place. It may leave the plane.
IndexRange zoomRange(IndexRange range, double share, double factor, std::int64_t maxLength)
{
    constexpr std::int64_t minLength = 4;
    const double exactLength = static_cast<double>(range.length) / factor;
    const auto length
        = std::clamp(static_cast<std::int64_t>(factor > 1 ? std::floor(exactLength) : std::ceil(exactLength)),
                     std::min(minLength, maxLength), maxLength);
    return {range.first + std::llround(share * static_cast<double>(range.length - length)), length};
}

void showIndices(QCPAxis &axis, IndexRange indices, int pixelsPerTick, int pixels)
{
    const auto ticker = QSharedPointer<QCPAxisTickerFixed>::create();
    ticker->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
    ticker->setTickCount(std::clamp(pixels / pixelsPerTick, 2, 8));
    axis.setTicker(ticker);
    axis.setNumberFormat(QStringLiteral("f"));
    axis.setNumberPrecision(0);
    axis.setRange(static_cast<double>(indices.first) - 0.5, static_cast<double>(indices.first + indices.length) - 0.5);
}

double centreOfCell(std::int64_t cell, const DownsampledGrid::Axis &axis)
{
    return static_cast<double>(axis.first) + (static_cast<double>(cell) + 0.5) * static_cast<double>(axis.span) - 0.5;
}

std::int64_t cellNear(double index, const DownsampledGrid::Axis &axis)
{
    return std::clamp<std::int64_t>((std::llround(index) - axis.first) / axis.span, 0, axis.cellCount() - 1);
}

} // namespace

TensorHeatMap::TensorHeatMap(QWidget *parent)
    : ElementPlot(parent)
    , m_quantity(new QComboBox)
    , m_scale(new QCPColorScale(&plot()))
{
    setAccessibleName(tr("Heat map"));
    m_quantity->setAccessibleName(tr("Quantity in the heat map"));
    m_quantity->addItems({tr("Difference"), tr("Target"), tr("Bench")});
    m_quantity->setFont(captionFont(font()));
    m_zoomOut = addZoomButton("heatMapZoomOut", QStringLiteral("−"), tr("Zoom out (-)"));
    m_zoomIn = addZoomButton("heatMapZoomIn", QStringLiteral("+"), tr("Zoom in (+, or the wheel). Drag to pan."));
    m_zoomToFit = addZoomButton("heatMapZoomToFit", tr("Fit"), tr("Show the whole tensor (F)"));
    connect(m_zoomOut, &QAction::triggered, this,
            [this] { zoomAround(plot().axisRect()->center(), 1 / heatMapZoomStep); });
    connect(m_zoomIn, &QAction::triggered, this, [this] { zoomAround(plot().axisRect()->center(), heatMapZoomStep); });
    connect(m_zoomToFit, &QAction::triggered, this, [this] { setRegion(m_wholePlane.value_or(m_region)); });
    updateZoomActions();
    setFocusPolicy(Qt::StrongFocus);
    plot().setFocusProxy(this);
    addControl(m_quantity);
    connect(m_quantity, &QComboBox::currentIndexChanged, this, &TensorHeatMap::invalidate);

    plot().yAxis->setRangeReversed(true);
    plot().plotLayout()->addElement(0, 1, m_scale);
    plot().plotLayout()->setColumnSpacing(0);
    m_scale->setBarWidth(8);
    m_scale->setVisible(false);
    m_scale->axis()->axisRect()->setVisible(false);
    auto *margins = new QCPMarginGroup(&plot());
    plot().axisRect()->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
    m_scale->setMarginGroup(QCP::msTop | QCP::msBottom, margins);
}

void TensorHeatMap::showMap(DownsampledGrid map)
{
    m_region = {{0, map.rows.length}, {0, map.columns.length}};
    m_wholePlane = m_region;
    updateZoomActions();
    m_map = std::move(map);
    m_quantity->setItemText(static_cast<int>(MapQuantity::Bench), facts().getBenchLabel());
    m_quantity->setVisible(!facts().isAlone());
    present();
}

void TensorHeatMap::showZoomedMap(DownsampledGrid map)
{
    m_map = std::move(map);
    invalidate();
}

void TensorHeatMap::disableZoom()
{
    m_wholePlane.reset();
    updateZoomActions();
}

QAction *TensorHeatMap::addZoomButton(const char *name, const QString &text, const QString &toolTip)
{
    auto *action = new QAction(text, this);
    action->setObjectName(QLatin1String(name));
    action->setToolTip(toolTip);
    auto *button = new QToolButton;
    button->setDefaultAction(action);
    button->setAccessibleName(toolTip);
    button->setAutoRaise(true);
    button->setFont(captionFont(font()));
    addControl(button);
    return action;
}

void TensorHeatMap::updateZoomActions()
{
    m_zoomIn->setEnabled(m_wholePlane.has_value());
    for (QAction *action : {m_zoomOut, m_zoomToFit})
        action->setEnabled(m_wholePlane && m_region != *m_wholePlane);
}

void TensorHeatMap::zoomAround(QPointF pixel, double factor)
{
    const QRectF area = plot().axisRect()->rect();
    if (!m_wholePlane || area.isEmpty())
        return;
    setRegion(
        {zoomRange(m_region.rows, (pixel.y() - area.top()) / area.height(), factor, m_wholePlane->rows.length),
         zoomRange(m_region.columns, (pixel.x() - area.left()) / area.width(), factor, m_wholePlane->columns.length)});
}

void TensorHeatMap::setRegion(PlaneRegion region)
{
    if (!m_wholePlane)
        return;
    const auto moveInside = [](IndexRange &range, IndexRange whole) {
        range.length = std::min(range.length, whole.length);
        range.first = std::clamp<std::int64_t>(range.first, 0, whole.length - range.length);
    };
    moveInside(region.rows, m_wholePlane->rows);
    moveInside(region.columns, m_wholePlane->columns);
    if (std::exchange(m_region, region) == region)
        return;
    updateZoomActions();
    invalidate();
    Q_EMIT regionChanged();
}

bool TensorHeatMap::handleDrag(const QMouseEvent &event)
{
    if (event.type() == QEvent::MouseButtonPress) {
        m_pressPosition = event.position();
        m_regionAtPress = m_region;
        m_isDragging = false;
    }
    if (event.type() != QEvent::MouseMove || !event.buttons().testFlag(Qt::LeftButton))
        return event.type() == QEvent::MouseButtonRelease && std::exchange(m_isDragging, false);
    const QPointF offset = event.position() - m_pressPosition;
    const QSizeF size = plot().axisRect()->size().expandedTo({1, 1});
    m_isDragging = m_isDragging || offset.manhattanLength() >= QApplication::startDragDistance();
    const auto shift = [](IndexRange range, double share) {
        return IndexRange{range.first - std::llround(share * static_cast<double>(range.length)), range.length};
    };
    if (m_isDragging)
        setRegion({shift(m_regionAtPress.rows, offset.y() / size.height()),
                   shift(m_regionAtPress.columns, offset.x() / size.width())});
    return m_isDragging;
}

bool TensorHeatMap::eventFilter(QObject *watched, QEvent *event)
{
    const QEvent::Type type = event->type();
    if (type == QEvent::Wheel) {
        constexpr double anglePerStep = 240;
        const auto *wheel = static_cast<QWheelEvent *>(event);
        zoomAround(wheel->position(), std::pow(heatMapZoomStep, wheel->angleDelta().y() / anglePerStep));
        return true;
    }
    const bool isMouse
        = type == QEvent::MouseButtonPress || type == QEvent::MouseMove || type == QEvent::MouseButtonRelease;
    return (isMouse && handleDrag(*static_cast<QMouseEvent *>(event))) || ElementPlot::eventFilter(watched, event);
}

void TensorHeatMap::keyPressEvent(QKeyEvent *event)
{
    const auto pan = [this](std::int64_t rowDirection, std::int64_t columnDirection) {
        PlaneRegion region = m_region;
        region.rows.first += rowDirection * (region.rows.length + 3) / 4;
        region.columns.first += columnDirection * (region.columns.length + 3) / 4;
        setRegion(region);
    };
    switch (event->key()) {
    case Qt::Key_Plus:
    case Qt::Key_Equal:
        return m_zoomIn->trigger();
    case Qt::Key_Minus:
        return m_zoomOut->trigger();
    case Qt::Key_F:
        return m_zoomToFit->trigger();
    case Qt::Key_Left:
        return pan(0, -1);
    case Qt::Key_Right:
        return pan(0, 1);
    case Qt::Key_Up:
        return pan(-1, 0);
    case Qt::Key_Down:
        return pan(1, 0);
    default:
        ElementPlot::keyPressEvent(event);
    }
}

double TensorHeatMap::getValue(const MapCell &cell) const
{
    switch (facts().isAlone() ? MapQuantity::Target : static_cast<MapQuantity>(m_quantity->currentIndex())) {
    case MapQuantity::Target:
        return cell.target;
    case MapQuantity::Bench:
        return cell.bench;
    case MapQuantity::Difference:
        break;
    }
    return std::copysign(cell.worst.absoluteError, cell.worst.target - cell.worst.bench);
}

void TensorHeatMap::draw()
{
    constexpr int pixelsPerCell = 3;
    constexpr qsizetype maxCrosses = 64;
    m_drawn = m_map.coarsened((plot().height() - 30) / pixelsPerCell, (plot().width() - 110) / pixelsPerCell);
    showIndices(*plot().xAxis, m_region.columns, 90, plot().width());
    showIndices(*plot().yAxis, m_region.rows, 45, plot().height());
    plot().yAxis->grid()->setVisible(false);

    // A colour map needs two cells on an axis to know their size.
    const auto rows = static_cast<int>(m_drawn.rows.cellCount());
    const auto columns = static_cast<int>(m_drawn.columns.cellCount());
    const QSize size(std::max(columns, 2), std::max(rows, 2));
    auto *colors = new QCPColorMap(plot().xAxis, plot().yAxis);
    colors->setInterpolate(false);
    colors->data()->setSize(size.width(), size.height());
    colors->data()->setRange({centreOfCell(0, m_drawn.columns), centreOfCell(size.width() - 1, m_drawn.columns)},
                             {centreOfCell(0, m_drawn.rows), centreOfCell(size.height() - 1, m_drawn.rows)});
    double reach = 0;
    for (const MapCell &cell : m_drawn.cells)
        reach = std::isfinite(getValue(cell)) ? std::max(reach, std::abs(getValue(cell))) : reach;
    QList<double> crossKeys;
    QList<double> crossValues;
    for (int row = 0; row < rows; ++row) {
        for (int column = 0; column < columns; ++column) {
            const double value = getValue(m_drawn.at(row, column));
            colors->data()->setCell(column, row, std::isfinite(value) ? value / (reach > 0 ? reach : 1) : qQNaN());
            if (!std::isfinite(value)) {
                crossKeys << centreOfCell(column, m_drawn.columns);
                crossValues << centreOfCell(row, m_drawn.rows);
            }
        }
    }
    drawScale(reach);
    colors->setGradient(m_scale->gradient());
    colors->setDataRange({-1, 1});
    if (crossKeys.size() <= maxCrosses)
        markNonFinite(crossKeys, crossValues);

    setTitle(tr("<b>Heat map</b>"), !crossKeys.isEmpty());
}

void TensorHeatMap::drawScale(double reach)
{
    QCPColorGradient gradient;
    const QColor middle = inkColor(palette(), 0.04);
    gradient.setColorStops({{0, benchColor(palette())}, {0.5, middle}, {1, targetColor(palette())}});
    gradient.setLevelCount(255);
    gradient.setNanHandling(QCPColorGradient::nhNanColor);
    gradient.setNanColor(nonFiniteColor(palette()));
    m_scale->setGradient(gradient);
    m_scale->setDataRange({-1, 1});
    m_scale->setVisible(true);
    m_scale->axis()->axisRect()->setVisible(true);

    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    ticker->addTick(0, QStringLiteral("0"));
    if (reach > 0)
        ticker->addTicks({{-1, plotNumber(-reach)}, {1, plotNumber(reach)}});
    for (QCPAxis *side : m_scale->axis()->axisRect()->axes()) {
        side->setBasePen(Qt::NoPen);
        side->setTickPen(Qt::NoPen);
        side->setSubTickPen(Qt::NoPen);
    }
    m_scale->axis()->setTicker(ticker);
    m_scale->axis()->setTickLabelColor(mutedColor(palette()));
    m_scale->axis()->setTickLabelFont(captionFont(font()));
}

const ElementPair *TensorHeatMap::getElementAt(QPointF pixel) const
{
    if (!plot().axisRect()->rect().contains(pixel.toPoint()))
        return nullptr;
    return &m_drawn
                .at(cellNear(plot().yAxis->pixelToCoord(pixel.y()), m_drawn.rows),
                    cellNear(plot().xAxis->pixelToCoord(pixel.x()), m_drawn.columns))
                .worst;
}

RowErrorPlot::RowErrorPlot(QWidget *parent)
    : ElementPlot(parent)
{
    setAccessibleName(tr("Error per row"));
}

void RowErrorPlot::showMap(const DownsampledGrid &map)
{
    m_isVector = map.rows.length == 1;
    m_lines = m_isVector ? map : map.coarsened(DownsampledGrid::maxCellsPerAxis, 1);
    m_axis = m_isVector ? map.columns : map.rows;
    present();
}

void RowErrorPlot::draw()
{
    double highest = 0;
    for (const MapCell &cell : m_lines.cells)
        highest = std::isfinite(cell.worst.absoluteError) ? std::max(highest, cell.worst.absoluteError) : highest;
    const double top = highest > 0 ? std::min(highest, QCPRange::maxRange / 2) : 1;
    showIndices(*plot().xAxis, {0, m_axis.cellCount() * m_axis.span}, 80, plot().width());
    plot().yAxis->setRange(0, top * 1.08);
    plot().yAxis->ticker()->setTickCount(3);
    plot().yAxis->setNumberFormat(QStringLiteral("g"));

    const auto addBars = [&](const QColor &color) {
        auto *bars = new QCPBars(plot().xAxis, plot().yAxis);
        bars->setPen(color); // However thin a bar is, its outline shows.
        bars->setBrush(color);
        bars->setAntialiased(false);
        bars->setWidth(0.7 * static_cast<double>(m_axis.span));
        return bars;
    };
    QCPBars *finite = addBars(blend(palette().color(QPalette::Base), targetColor(palette()), 0.8));
    QCPBars *nonFinite = addBars(nonFiniteColor(palette()));
    for (std::int64_t line = 0; line < m_axis.cellCount(); ++line) {
        if (const double absoluteError = m_lines.cells[static_cast<std::size_t>(line)].worst.absoluteError;
            absoluteError > 0)
            (std::isfinite(absoluteError) ? finite : nonFinite)
                ->addData(centreOfCell(line, m_axis), std::min(absoluteError, top * 1.08));
    }
    if (facts().isAlone())
        setTitle(m_isVector ? tr("<b>Magnitude</b> along the tensor") : tr("<b>Largest magnitude</b> in each row"),
                 nonFinite->dataCount() > 0);
    else
        setTitle(m_isVector ? tr("<b>Error</b> along the tensor") : tr("<b>Largest error</b> in each row"),
                 nonFinite->dataCount() > 0);
}

const ElementPair *RowErrorPlot::getElementAt(QPointF pixel) const
{
    if (!plot().axisRect()->rect().contains(pixel.toPoint()))
        return nullptr;
    // The tallest bar within reach of the pointer.
    const auto getLineAt = [&](double offset) {
        return m_lines.cells.begin() + cellNear(plot().xAxis->pixelToCoord(pixel.x() + offset), m_axis);
    };
    return &std::ranges::max_element(getLineAt(-2), getLineAt(2) + 1, {}, [](const MapCell &cell) {
                return cell.worst.absoluteError;
            })->worst;
}

} // namespace driftscope
