// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/plots/ErrorPlot.h"

#include "model/Generation.h"
#include "views/JobTracker.h"
#include "views/Theme.h"
#include "views/Workspace.h"
#include "views/plots/PlotStyle.h"
#include "views/plots/SeriesMarks.h"
#include "views/plots/StepBands.h"

#include <QApplication>
#include <QComboBox>
#include <QHBoxLayout>
#include <QToolTip>

#include <cmath>

namespace driftscope {
namespace {

constexpr int keyWidth = 168;

/// Ticks at whole, non-negative indices only.
class NodeIndexTicker : public QCPAxisTicker
{
protected:
    double getTickStep(const QCPRange &range) override
    {
        return std::max(1.0, std::floor(QCPAxisTicker::getTickStep(range)));
    }

    QString getTickLabel(double tick, const QLocale &, QChar, int) override
    {
        return tick < 0 ? QString() : QString::number(qRound64(tick));
    }
};

QCPRange getWholeRange(const NodeSeries &series)
{
    const auto count = static_cast<double>(series.points.size());
    const double margin = std::max(0.6, count * 0.012);
    return {-margin, count - 1 + margin};
}

} // namespace

ErrorPlot::ErrorPlot(Workspace &workspace, QWidget *parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_plot(new QCustomPlot(this))
    , m_marks(new SeriesMarks(m_plot))
    , m_steps(new StepBands(m_plot, m_marks->series()))
    , m_choice(new QComboBox(this))
    , m_job(new JobTracker(this))
{
    setAccessibleName(tr("Error against execution order"));
    setMinimumHeight(90);
    m_choice->setAccessibleName(tr("Plotted quantity"));
    m_choice->setFixedWidth(keyWidth);
    auto *layout = new QHBoxLayout(this);
    layout->setContentsMargins(0, 4, 8, 0);
    layout->setSpacing(8);
    layout->addWidget(m_plot, 1);
    layout->addWidget(m_choice, 0, Qt::AlignTop);

    m_plot->setInteractions(QCP::iRangeDrag | QCP::iRangeZoom);
    m_plot->axisRect()->setRangeDrag(Qt::Horizontal);
    m_plot->axisRect()->setRangeZoom(Qt::Horizontal);
    m_plot->axisRect()->setMinimumMargins({44, 0, 0, 0});
    m_plot->xAxis->setPadding(1);
    m_plot->xAxis->setTicker(QSharedPointer<NodeIndexTicker>::create());
    m_plot->xAxis->ticker()->setTickCount(8);
    m_plot->installEventFilter(this);
    stylePlot(*m_plot);

    connect(m_plot->xAxis, qOverload<const QCPRange &>(&QCPAxis::rangeChanged), this, [this](QCPRange range) {
        constexpr double fewestPoints = 12;
        const QCPRange whole = getWholeRange(m_marks->series());
        if (range.size() < fewestPoints)
            range = {range.center() - fewestPoints / 2, range.center() + fewestPoints / 2};
        const QSignalBlocker blocker(m_plot->xAxis);
        m_plot->xAxis->setRange(range.bounded(whole.lower, whole.upper));
    });
    connect(m_choice, &QComboBox::activated, this, [this] { m_preferredQuantity = m_choice->currentText(); });
    connect(m_choice, &QComboBox::currentIndexChanged, this, [this] { rebuild(false); });
    connect(&workspace, &Workspace::selectionChanged, this, &ErrorPlot::showSelection);
    connect(&workspace, &Workspace::comparisonChanged, this, [this](bool isSameAlignment) {
        if (!isSameAlignment)
            showSeries({}, false);
        listQuantities();
        rebuild(isSameAlignment);
    });
    showSeries({}, false);
    listQuantities();
    rebuild(false);
}

void ErrorPlot::listQuantities()
{
    const QSignalBlocker blocker(m_choice);
    m_choice->clear();
    m_quantities.clear();
    const ComparisonPtr &comparison = m_workspace.comparison();
    m_choice->setEnabled(comparison != nullptr);
    if (!comparison)
        return;
    const auto add = [this](const QString &name, const QString &description, const PlotQuantity &quantity) {
        m_choice->addItem(name);
        m_choice->setItemData(m_choice->count() - 1, description, Qt::ToolTipRole);
        m_quantities.push_back(quantity);
    };
    const bool hasBench = !comparison->alignment->isSingleRun();
    if (hasBench)
        add(tr("Relative error"), tr("The largest relative error among a node's outputs."), {});
    add(tr("Norm by depth"), tr("The largest L2 norm among a node's outputs."), {PlotQuantity::Kind::Norm, {}});
    for (const Column &column : hasBench ? getColumns(*comparison) : std::vector<Column>()) {
        const QString header = toQString(column.header);
        if (column.isMetric) {
            add(column.isLargerBetter ? QStringLiteral("1 − %1").arg(header) : header, column.description.toQString(),
                {PlotQuantity::Kind::Metric, column});
        }
    }
    m_choice->setCurrentIndex(std::max(m_choice->findText(m_preferredQuantity), 0));
}

void ErrorPlot::rebuild(bool keepsZoom)
{
    if (m_choice->currentIndex() < 0) {
        m_job->cancel();
        return;
    }
    const PlotQuantity &quantity = m_quantities[static_cast<std::size_t>(m_choice->currentIndex())];
    m_job->start([comparison = m_workspace.comparison(),
                  quantity](const TaskContext &task) { return buildNodeSeries(*comparison, quantity, task); },
                 [this, keepsZoom](NodeSeries series) { showSeries(std::move(series), keepsZoom); });
}

void ErrorPlot::showSeries(NodeSeries series, bool keepsZoom)
{
    const bool isZoomed = m_plot->xAxis->range().size() < static_cast<double>(m_marks->series().points.size());
    m_marks->setSeries(std::move(series));
    const ComparisonPtr &comparison = m_workspace.comparison();
    m_steps->setGeneration(comparison ? getOutcomes(comparison->evaluation->outcomes).generation : nullptr);
    if (!keepsZoom || !isZoomed)
        m_plot->xAxis->setRange(getWholeRange(m_marks->series()));
    labelLevels();
    m_plot->setVisible(!m_marks->series().points.empty());
    layout()->setAlignment(m_plot->isHidden() ? Qt::AlignRight : Qt::Alignment());
    showSelection();
    update();
}

void ErrorPlot::labelLevels()
{
    const NodeSeries &series = m_marks->series();
    const int span = series.highestDecade - series.lowestDecade;
    const int step = (span + 2) / 3;
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (int decade = series.highestDecade; decade >= series.lowestDecade; decade -= step) {
        ticker->addTick(
            decade, std::abs(decade) <= 2 ? QString::number(std::pow(10, decade)) : QStringLiteral("1e%1").arg(decade));
    }
    if (series.hasZero)
        ticker->addTick(series.zeroLevel(), QStringLiteral("0"));
    if (series.hasNonFinite)
        ticker->addTick(series.nonFiniteLevel(), QStringLiteral("NaN/Inf"));
    m_plot->yAxis->setTicker(ticker);
    const double lowest = series.hasZero ? series.zeroLevel() : series.lowestDecade;
    const double highest = series.hasNonFinite ? series.nonFiniteLevel() : series.highestDecade;
    const double margin = (highest - lowest) * 0.11;
    m_plot->yAxis->setRange(lowest - margin, highest + margin);
}

void ErrorPlot::showSelection()
{
    const AlignedNodeId pair = m_workspace.selectedPair();
    m_marks->setSelection(pair);
    if (pair && !m_marks->series().points.empty()) {
        const auto x = static_cast<double>(m_marks->series().indexNear(pair));
        if (!m_plot->xAxis->range().contains(x))
            m_plot->xAxis->setRange(x, m_plot->xAxis->range().size(), Qt::AlignCenter);
    }
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

QString ErrorPlot::formatTooltip(const SeriesPoint &point) const
{
    const Comparison &comparison = *m_workspace.comparison();
    const Alignment &alignment = *comparison.alignment;
    QStringList lines
        = {toQString(alignment.getPrimaryDump(point.pair).getName(alignment.getPrimaryNodeId(point.pair))),
           describe(point.status, comparison.evaluation->rules).toQString(),
           tr("%1: %2").arg(m_choice->currentText(),
                            std::isinf(point.value) ? tr("NaN or Inf") : plotNumber(point.value))};
    if (!std::isnan(point.reference)) {
        const bool isNorm = m_marks->series().kind == PlotQuantity::Kind::Norm;
        lines << (isNorm ? tr("On the bench: %1") : tr("Rounding tolerance: %1")).arg(plotNumber(point.reference));
    }
    const Generation *generation = getOutcomes(comparison.evaluation->outcomes).generation.get();
    if (const GenerationStep *step = generation != nullptr ? generation->findStep(point.pair) : nullptr)
        lines << describe(*step).toQString();
    return tooltipOfLines(lines);
}

bool ErrorPlot::eventFilter(QObject *watched, QEvent *event)
{
    const auto getPointAt = [this](QPointF position) {
        const std::optional<std::size_t> index = m_marks->indexAt(position);
        return index ? &m_marks->series().points[*index] : nullptr;
    };
    if (event->type() == QEvent::PaletteChange) {
        stylePlot(*m_plot);
        m_plot->replot(QCustomPlot::rpQueuedReplot);
    } else if (event->type() == QEvent::ToolTip) {
        const auto *help = static_cast<QHelpEvent *>(event);
        const SeriesPoint *point = getPointAt(help->pos());
        QToolTip::showText(help->globalPos(), point ? formatTooltip(*point) : QString(), m_plot);
        return true;
    } else if (event->type() == QEvent::MouseButtonPress) {
        m_pressPosition = static_cast<QMouseEvent *>(event)->pos();
    } else if (event->type() == QEvent::MouseButtonRelease) {
        const auto *mouse = static_cast<QMouseEvent *>(event);
        const SeriesPoint *point = getPointAt(mouse->pos());
        if (point && (mouse->pos() - m_pressPosition).manhattanLength() < QApplication::startDragDistance()) {
            m_workspace.select(point->pair, point->row);
            if (mouse->button() == Qt::RightButton)
                Q_EMIT m_workspace.nodeMenuRequested(mouse->globalPosition().toPoint());
        }
    } else if (event->type() == QEvent::MouseButtonDblClick) {
        m_pressPosition = {-width(), -height()}; // The release that follows is no click.
        m_plot->xAxis->setRange(getWholeRange(m_marks->series()));
        m_plot->replot(QCustomPlot::rpQueuedReplot);
        return true;
    }
    return QWidget::eventFilter(watched, event);
}

void ErrorPlot::paintEvent(QPaintEvent *)
{
    QPainter painter(this);
    painter.fillRect(rect(), palette().base());
    painter.setRenderHint(QPainter::Antialiasing);
    const QColor ink = mutedColor(palette());
    const NodeSeries &series = m_marks->series();
    if (series.points.empty()) {
        painter.setPen(ink);
        if (m_workspace.comparison() && !m_job->isRunning())
            painter.drawText(rect(), Qt::AlignCenter, tr("No node has this quantity, so there is nothing to plot."));
        return;
    }

    painter.setFont(captionFont(font()));
    const double lineHeight = painter.fontMetrics().height() + 3;
    const QPointF corner(m_choice->x() + 2, m_choice->geometry().bottom() + 6);
    // Writes an entry of the key, and returns where its symbol goes.
    const auto entry = [&](int row, int column, const QString &text) {
        const QPointF start = corner + QPointF(column * keyWidth * 0.48, row * lineHeight);
        painter.setPen(ink);
        painter.drawText(QRectF(start + QPointF(15, 0), QSizeF(keyWidth, lineHeight)), Qt::AlignVCenter, text);
        return start + QPointF(6, lineHeight / 2);
    };
    int row = 0;
    paintSeriesMark(painter, entry(row, 0, tr("forward")), 3, ink, false);
    if (series.hasBackward)
        paintSeriesMark(painter, entry(row, 1, tr("backward")), 3, ink, true);
    if (series.hasReference && series.kind == PlotQuantity::Kind::Norm) {
        paintSeriesMark(painter, entry(++row, 0, tr("target")), 3, targetColor(palette()), false);
        paintSeriesMark(painter, entry(row, 1, tr("bench")), 4, benchColor(palette()), false);
    } else if (series.hasReference) {
        const QPointF centre = entry(++row, 0, tr("within rounding"));
        painter.fillRect(QRectF(centre - QPointF(5, 5), QSizeF(10, 10)), roundingBandColor(palette()));
    }
    const QPointF centre = entry(++row, 0, tr("execution order"));
    painter.drawText(QRectF(centre - QPointF(8, 8), QSizeF(16, 16)), Qt::AlignCenter, QStringLiteral("→"));
}

} // namespace driftscope
