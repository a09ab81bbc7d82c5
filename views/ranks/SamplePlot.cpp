// SPDX-License-Identifier: GPL-3.0-or-later
#include "views/ranks/SamplePlot.h"

#include "views/Theme.h"
#include "views/plots/PlotStyle.h"

#include <qcustomplot.h>

#include <cmath>
#include <map>

namespace driftscope {

SamplePlot::SamplePlot(QWidget *parent)
    : QWidget(parent)
    , m_plot(new QCustomPlot(this))
{
    setAccessibleName(tr("The selected tensor across steps and ranks"));
    m_plot->setAttribute(Qt::WA_TransparentForMouseEvents);
    m_plot->setFocusPolicy(Qt::NoFocus);
    m_plot->axisRect()->setMinimumMargins({0, 8, 10, 0});
    m_plot->legend->setFillOrder(QCPLegend::foColumnsFirst);
    m_plot->legend->setMargins({44, 0, 0, 2});
    m_plot->legend->setIconSize(18, 10);
    m_plot->plotLayout()->addElement(1, 0, m_plot->legend);
    m_plot->plotLayout()->setRowStretchFactor(1, 0.001);
    m_plot->plotLayout()->setRowSpacing(0);
    m_plot->legend->setVisible(true);
    m_plot->setAutoAddPlottableToLegend(false);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_plot);
}

void SamplePlot::setContent(Content content)
{
    m_content = std::move(content);
    m_plot->clearPlottables();
    m_plot->legend->simplify();
    m_plot->setPalette(palette());
    stylePlot(*m_plot);
    if (m_content.grid) {
        scaleAxes();
        addLines(true);
        addLines(false);
        addStatusMarks();
    }
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

QPoint SamplePlot::getLocation(std::size_t dumpPairIndex) const
{
    const QPoint cell = m_content.grid->cells[dumpPairIndex];
    return m_content.isAgainstRank ? cell.transposed() : cell;
}

std::optional<double> SamplePlot::getValue(const TensorSample &sample, bool ofBench) const
{
    if (m_content.statistic)
        return (ofBench ? sample.bench : sample.target)[static_cast<std::size_t>(*m_content.statistic)];
    return ofBench || std::isnan(sample.error) ? std::nullopt : std::optional<double>(sample.error);
}

double SamplePlot::getLevel(std::optional<double> value) const
{
    if (!value)
        return qQNaN();
    if (!std::isfinite(*value))
        return m_nonFiniteLevel;
    if (m_content.statistic)
        return *value;
    return *value > 0 ? std::log10(*value) : m_zeroLevel;
}

void SamplePlot::scaleAxes()
{
    const QStringList &labels = m_content.isAgainstRank ? m_content.grid->ranks : m_content.grid->steps;
    const auto places = QSharedPointer<QCPAxisTickerText>::create();
    for (qsizetype index = 0; index < labels.size(); index += labelStride(1, static_cast<double>(labels.size()) / 8))
        places->addTick(static_cast<double>(index), labels[index]);
    m_plot->xAxis->setTicker(places);
    m_plot->xAxis->setLabel(m_content.isAgainstRank ? tr("Rank") : tr("Step"));
    m_plot->xAxis->setLabelPadding(0);
    m_plot->xAxis->setRange(-0.5, static_cast<double>(labels.size()) - 0.5);

    const bool isLogarithmic = !m_content.statistic;
    std::optional<QCPRange> found;
    bool hasZero = false;
    bool hasNonFinite = false;
    for (const TensorSample &sample : m_content.samples) {
        for (const std::optional<double> value : {getValue(sample, false), getValue(sample, true)}) {
            hasZero |= isLogarithmic && value == 0;
            hasNonFinite |= value && !std::isfinite(*value);
            if (value && std::isfinite(*value) && (!isLogarithmic || *value > 0))
                found = found.value_or(QCPRange(getLevel(value), getLevel(value))).expanded(getLevel(value));
        }
    }
    QCPRange range = found.value_or(QCPRange(-1, 0));
    if (isLogarithmic)
        range = {std::floor(range.lower), std::floor(range.upper) + 1};
    else if (const double least = std::max(std::abs(range.center()) * 0.02, 1e-30); range.size() < 2 * least)
        range = {range.center() - least, range.center() + least};

    const auto levels = QSharedPointer<QCPAxisTickerText>::create();
    const double stride = isLogarithmic ? std::ceil(range.size() / 4) : range.size() / 3;
    for (int tick = 0; found && tick * stride <= range.size() * 1.001; ++tick) {
        const double level = range.upper - tick * stride;
        levels->addTick(level, plotNumber(isLogarithmic ? std::pow(10, level) : level));
    }
    m_zeroLevel = range.lower - 0.25 * range.size();
    m_nonFiniteLevel = range.upper + 0.25 * range.size();
    if (hasZero)
        levels->addTick(range.lower = m_zeroLevel, QStringLiteral("0"));
    if (hasNonFinite)
        levels->addTick(range.upper = m_nonFiniteLevel, QStringLiteral("NaN/Inf"));
    m_plot->yAxis->setTicker(levels);
    m_plot->yAxis->setRange(range.lower - 0.08 * range.size(), range.upper + 0.08 * range.size());
}

void SamplePlot::addLines(bool ofBench)
{
    const int strongLine = m_content.openDumpPair ? getLocation(*m_content.openDumpPair).y() : 0;
    std::map<std::pair<bool, int>, QVector<QCPGraphData>> lines; // The strong line comes last, and so lies on top.
    for (const TensorSample &sample : m_content.samples) {
        const QPoint index = getLocation(sample.dumpPairIndex);
        if (const std::optional<double> value = getValue(sample, ofBench);
            value && (!ofBench || index.y() == strongLine))
            lines[{index.y() == strongLine, index.y()}].append({static_cast<double>(index.x()), getLevel(value)});
    }
    const bool isCrowded = m_content.samples.size() > 200;
    for (const auto &[key, points] : lines) {
        const auto [isStrong, line] = key;
        QColor color = inkColor(palette(), isCrowded ? 0.2 : 0.35);
        if (isStrong)
            color = ofBench ? benchColor(palette()) : targetColor(palette());
        QCPGraph *graph = m_plot->addGraph();
        graph->data()->set(points);
        graph->setPen(QPen(color, isStrong ? 1.6 : 1, ofBench ? Qt::DashLine : Qt::SolidLine));
        graph->setAntialiased(isStrong || !isCrowded);
        if (!isCrowded)
            graph->setScatterStyle(
                {ofBench ? QCPScatterStyle::ssCircle : QCPScatterStyle::ssDisc, color, 6.0 + 3 * ofBench});
        if (ofBench)
            graph->setName(tr("bench"));
        else if (m_content.isAgainstRank)
            graph->setName(isStrong ? tr("step %1").arg(m_content.grid->steps[line]) : tr("other steps"));
        else
            graph->setName(isStrong ? tr("rank %1").arg(m_content.grid->ranks[line]) : tr("other ranks"));
        if (isStrong || key == lines.begin()->first)
            graph->addToLegend();
    }
}

void SamplePlot::addStatusMarks()
{
    QCPGraph *graph = m_plot->addGraph();
    graph->setLineStyle(QCPGraph::lsNone);
    graph->setScatterStyle(QCPScatterStyle(statusIcon(Status::Origin, palette()).pixmap(QSize(16, 16), 1)));
    for (const TensorSample &sample : m_content.samples) {
        // Judged alone, a rank takes what it received for an origin. Only the whole run knows better.
        if (sample.status == Status::Origin
            && m_content.grid->result->dumpPairs[sample.dumpPairIndex].worst == Status::Origin)
            graph->addData(getLocation(sample.dumpPairIndex).x(), getLevel(getValue(sample, false)));
    }
}

QPointF SamplePlot::getPosition(const TensorSample &sample) const
{
    return {m_plot->xAxis->coordToPixel(getLocation(sample.dumpPairIndex).x()),
            m_plot->yAxis->coordToPixel(getLevel(getValue(sample, false)))};
}

const TensorSample *SamplePlot::getSampleAt(QPointF position) const
{
    const TensorSample *nearest = nullptr;
    double shortest = 14;
    for (const TensorSample &sample : m_content.samples) {
        if (const double distance = QLineF(getPosition(sample), position).length(); distance < shortest) {
            shortest = distance;
            nearest = &sample;
        }
    }
    return nearest;
}

void SamplePlot::mousePressEvent(QMouseEvent *event)
{
    if (const TensorSample *sample = getSampleAt(event->position()); sample && event->button() == Qt::LeftButton)
        Q_EMIT dumpPairClicked(sample->dumpPairIndex);
}

bool SamplePlot::event(QEvent *event)
{
    if (event->type() == QEvent::PaletteChange)
        setContent(m_content);
    if (event->type() != QEvent::ToolTip)
        return QWidget::event(event);
    const auto *help = static_cast<QHelpEvent *>(event);
    QStringList lines;
    if (const TensorSample *sample = getSampleAt(help->pos())) {
        lines << m_content.grid->getLocation(m_content.grid->cells[sample->dumpPairIndex])
              << plotNumber(*getValue(*sample, false));
        if (const std::optional<double> bench = getValue(*sample, true))
            lines << tr("On the bench: %1").arg(plotNumber(*bench));
    }
    QToolTip::showText(help->globalPos(), lines.empty() ? QString() : tooltipOfLines(lines), this);
    return true;
}

} // namespace driftscope
