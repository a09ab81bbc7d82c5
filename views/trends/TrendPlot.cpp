// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/trends/TrendPlot.h"

#include "compare/timeseries/TimeSeriesReader.h"
#include "views/Theme.h"
#include "views/plots/PlotStyle.h"
#include "views/trends/TrendGrid.h"

#include <qcustomplot.h>

namespace driftscope {

TrendPlot::TrendPlot(QWidget *parent)
    : QWidget(parent)
    , m_plot(new QCustomPlot(this))
{
    setAccessibleName(tr("The selected tensor against the step"));
    setMinimumHeight(110);
    m_plot->setFocusPolicy(Qt::NoFocus);
    m_plot->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    m_plot->axisRect()->setRangeDrag(Qt::Horizontal);
    m_plot->axisRect()->setRangeZoom(Qt::Horizontal);
    m_plot->axisRect()->setMinimumMargins({48, 6, 12, 0});
    m_plot->setAutoAddPlottableToLegend(false);
    m_plot->legend->setFillOrder(QCPLegend::foColumnsFirst);
    m_plot->legend->setMargins({48, 2, 0, 0});
    m_plot->legend->setIconSize(18, 10);
    m_plot->legend->setMaximumSize(360, QWIDGETSIZE_MAX);
    m_plot->plotLayout()->insertRow(0);
    auto *top = new QCPLayoutGrid;
    m_plot->plotLayout()->addElement(0, 0, top);
    top->addElement(0, 0, m_plot->legend);
    top->addElement(0, 1, new QCPLayoutElement(m_plot));
    m_plot->plotLayout()->setRowStretchFactor(0, 0.001);
    m_plot->plotLayout()->setRowSpacing(0);
    m_plot->legend->setVisible(true);
    const auto steps = QSharedPointer<QCPAxisTickerFixed>::create();
    steps->setScaleStrategy(QCPAxisTickerFixed::ssMultiples);
    steps->setTickCount(6);
    m_plot->xAxis->setTicker(steps);
    m_plot->xAxis->setNumberFormat(QStringLiteral("f"));
    m_plot->xAxis->setNumberPrecision(0);
    m_plot->yAxis->setNumberFormat(QStringLiteral("g"));
    connect(m_plot, &QCustomPlot::mouseDoubleClick, this, &TrendPlot::redraw);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_plot);
}

void TrendPlot::showRow(ComparisonPtr comparison, AlignedValueId row, std::optional<Quantity> quantity)
{
    if (comparison == m_comparison && row == m_row && quantity == m_quantity)
        return;
    m_comparison = std::move(comparison);
    m_row = row;
    m_quantity = quantity;
    redraw();
}

void TrendPlot::markStep(std::optional<std::int32_t> step)
{
    m_markedStep = step;
    addMarks();
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

void TrendPlot::redraw()
{
    m_plot->clearPlottables();
    m_plot->legend->simplify();
    m_plot->setPalette(palette());
    stylePlot(*m_plot);
    m_plot->xAxis->setVisible(bool(m_row));
    m_plot->yAxis->setVisible(bool(m_row));
    if (m_row) {
        const AlignedValue &row = m_comparison->alignment->rows[m_row];
        if (row.target)
            addSide(*m_comparison->timeSeries->target, row.target, false);
        if (row.bench)
            addSide(*m_comparison->timeSeries->bench, row.bench, true);
        scaleAxes();
    }
    markStep(m_markedStep);
}

void TrendPlot::addSide(const TimeSeriesTable &series, ValueId value, bool isBench)
{
    const trends::TimeSeriesReader reader(series.tracks[value]);
    QVector<QCPGraphData> points;
    for (std::size_t index = 0; index < series.steps.size(); ++index) {
        const double number = m_quantity ? reader.read(*m_quantity, index) : reader.size(index);
        if (reader.isRecorded(index))
            points.append({static_cast<double>(series.steps[index]), std::isfinite(number) ? number : qQNaN()});
    }
    const QColor color = isBench ? benchColor(palette()) : targetColor(palette());
    const QString quantity = describeQuantity(m_quantity.value_or(reader.hasNorm() ? Quantity::Norm : Quantity::Max));
    QCPGraph *graph = m_plot->addGraph();
    graph->data()->set(points, true);
    // Qt strokes a wide or dashed line through thousands of points far more slowly than a thin one.
    const bool isSparse = points.size() <= 400;
    graph->setPen(QPen(color, isSparse && !isBench ? 1.6 : 1, isSparse && isBench ? Qt::DashLine : Qt::SolidLine));
    graph->setAntialiased(points.size() <= 2000);
    if (points.size() <= 40)
        graph->setScatterStyle(
            {isBench ? QCPScatterStyle::ssCircle : QCPScatterStyle::ssDisc, color, isBench ? 7.0 : 5.0});
    graph->setName((isBench ? tr("%1 in the bench") : tr("%1 in the target")).arg(quantity));
    graph->addToLegend();
}

void TrendPlot::scaleAxes()
{
    QCPAxis &levels = *m_plot->yAxis;
    levels.setScaleType(QCPAxis::stLinear);
    levels.setRange(0, 1);
    m_plot->rescaleAxes();
    // Steps that hold NaN have no points, but belong on the axis.
    const TimeSeriesPair &series = *m_comparison->timeSeries;
    const std::vector<std::int32_t> &steps
        = (m_comparison->alignment->rows[m_row].target ? series.target : series.bench)->steps;
    m_plot->xAxis->setRange(steps.front() - 0.5, steps.back() + 0.5);
    m_plot->xAxis->scaleRange(1.02);
    if (levels.range().lower > 0 && levels.range().upper > 50 * levels.range().lower) {
        levels.setScaleType(QCPAxis::stLogarithmic);
        levels.setTicker(QSharedPointer<QCPAxisTickerLog>::create());
    } else {
        levels.setTicker(QSharedPointer<QCPAxisTicker>::create());
    }
    levels.ticker()->setTickCount(3);
    levels.scaleRange(1.1);
    levels.scaleRange(1.15, levels.range().lower); // Room for the note above the lines.
}

void TrendPlot::addMarks()
{
    m_plot->clearItems();
    if (!m_row)
        return;
    const auto place = [](QCPItemPosition *position, double step, double height) {
        position->setTypeY(QCPItemPosition::ptAxisRectRatio);
        position->setCoords(step, height);
    };
    const auto addLine = [&](double step, const QPen &pen) {
        auto *line = new QCPItemLine(m_plot);
        place(line->start, step, 0);
        place(line->end, step, 1);
        line->setPen(pen);
        line->setLayer(QStringLiteral("grid"));
    };
    const Evaluation &evaluation = *m_comparison->evaluation;
    const std::int32_t shownStep = evaluation.shownSteps[m_row];
    const Status status = evaluation.rows[m_row].status;
    if (m_markedStep)
        addLine(*m_markedStep, QPen(inkColor(palette(), 0.4), 1, Qt::DotLine));
    if (status < Status::Inherited)
        return;
    addLine(shownStep, QPen(statusColor(status, palette())));
    const std::vector<const Note *> notes = evaluation.getNotes(m_row);
    const bool isOnRight = shownStep > m_plot->xAxis->range().center();
    auto *label = new QCPItemText(m_plot);
    place(label->position, shownStep, 0);
    label->setPositionAlignment(Qt::AlignTop | (isOnRight ? Qt::AlignRight : Qt::AlignLeft));
    label->setPadding({6, 0, 6, 0});
    label->setFont(captionFont(font()));
    label->setColor(statusColor(status, palette()));
    label->setText(notes.empty() ? QString() : notes.front()->text.toQString());
}

void TrendPlot::changeEvent(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange)
        redraw();
}

} // namespace driftscope
