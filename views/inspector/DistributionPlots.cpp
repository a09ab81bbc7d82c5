// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/inspector/DistributionPlots.h"

#include "views/Theme.h"
#include "views/plots/PlotStyle.h"

#include <qcustomplot.h>

namespace driftscope {
namespace {

void showValues(QCPAxis &axis, const Distribution &distribution, int tickCount)
{
    const double margin = (distribution.highest - distribution.lowest) * 0.05;
    constexpr double limit = 1e249; // QCustomPlot ignores wider ranges.
    axis.setRange(std::max(distribution.lowest - margin, -limit), std::min(distribution.highest + margin, limit));
    axis.setNumberFormat(QStringLiteral("g"));
    axis.ticker()->setTickCount(std::clamp(tickCount, 2, 6));
}

} // namespace

HistogramPlot::HistogramPlot(QWidget *parent)
    : ElementPlot(parent)
{
    setAccessibleName(tr("Histograms"));
    plot().yAxis->setScaleType(QCPAxis::stLogarithmic);
}

void HistogramPlot::showDistribution(Distribution distribution)
{
    m_distribution = std::move(distribution);
    present();
}

void HistogramPlot::draw()
{
    constexpr double floor = 0.5;
    QString title = tr("<b>Histogram</b>");
    const QString benchLabel = facts().isReference ? tr("reference") : tr("bench");
    double tallest = 10;
    for (const bool isTarget : {true, false}) {
        if (!(isTarget ? facts().hasTarget : facts().hasBench))
            continue;
        QColor color = isTarget ? targetColor(palette()) : benchColor(palette());
        title += QStringLiteral(" &nbsp;<span style='color:%1'>■ %2</span>")
                     .arg(color.name(), isTarget ? tr("target") : benchLabel);
        QCPGraph *graph = plot().addGraph();
        graph->setLineStyle(QCPGraph::lsStepCenter);
        graph->setAdaptiveSampling(false);
        graph->setAntialiased(false);
        graph->setPen(QPen(color, isTarget ? 2 : 1)); // The wider line still shows where the two coincide.
        color.setAlpha(40);
        graph->setBrush(color);
        graph->addData(2 * m_distribution.lowest - m_distribution.computeCentre(0), floor / 2);
        for (std::size_t bin = 0; bin < Distribution::binCount; ++bin) {
            const auto count = static_cast<double>(m_distribution.counts[isTarget ? 0 : 1][bin]);
            graph->addData(m_distribution.computeCentre(bin), std::max(count, floor / 2));
            tallest = std::max(tallest, count);
        }
        graph->addData(m_distribution.computeCentre(Distribution::binCount), floor / 2);
    }
    showValues(*plot().xAxis, m_distribution, plot().width() / 80);
    const auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    const auto decades = static_cast<int>(std::log10(tallest));
    for (int decade = 0; decade <= decades; decade += decades / 4 + 1)
        ticker->addTick(std::pow(10, decade),
                        decade < 4 ? elementText(std::pow(10, decade)) : QStringLiteral("1e%1").arg(decade));
    plot().yAxis->setTicker(ticker);
    plot().yAxis->setRange(floor, tallest * 1.5);
    setTitle(title);
}

ScatterPlot::ScatterPlot(QWidget *parent)
    : ElementPlot(parent)
{
    setAccessibleName(tr("Target against bench"));
}

void ScatterPlot::showDistribution(Distribution distribution, std::span<const ElementPair> worst)
{
    m_distribution = std::move(distribution);
    std::ranges::copy_if(worst, std::back_inserter(m_distribution.scatter),
                         [](const ElementPair &element) { return std::isinf(element.absoluteError); });
    present();
}

QPointF ScatterPlot::getLocation(const ElementPair &element) const
{
    const auto within = [this](double number) {
        return std::isnan(number) ? m_distribution.highest
                                  : std::clamp(number, m_distribution.lowest, m_distribution.highest);
    };
    return {within(element.bench), within(element.target)};
}

void ScatterPlot::draw()
{
    showValues(*plot().xAxis, m_distribution, plot().width() / 80);
    showValues(*plot().yAxis, m_distribution, plot().height() / 45);
    const QCPRange range = plot().xAxis->range();
    QCPGraph *diagonal = plot().addGraph();
    diagonal->setPen(QPen(inkColor(palette(), 0.4), 1, Qt::DashLine));
    diagonal->setData({range.lower, range.upper}, {range.lower, range.upper});

    std::array<QList<double>, 2> keys;
    std::array<QList<double>, 2> values;
    for (const ElementPair &element : m_distribution.scatter) {
        const std::size_t kind = std::isinf(element.absoluteError) ? 1 : 0;
        keys[kind] << getLocation(element).x();
        values[kind] << getLocation(element).y();
    }
    // Thousands of smooth discs would hold up the window.
    const bool isDense = keys[0].size() > 1500;
    const QColor color = blend(palette().color(QPalette::Base), targetColor(palette()), 0.85);
    QCPGraph *points = plot().addGraph();
    points->setLineStyle(QCPGraph::lsNone);
    points->setAdaptiveSampling(false);
    points->setAntialiasedScatters(!isDense);
    points->setScatterStyle({isDense ? QCPScatterStyle::ssSquare : QCPScatterStyle::ssCircle, QPen(color),
                             QBrush(color), isDense ? 2.0 : 3.5});
    points->setData(keys[0], values[0]);
    markNonFinite(keys[1], values[1]);
    setTitle(facts().isReference ? tr("<b>Target</b> ↑ against <b>reference</b> →")
                                 : tr("<b>Target</b> ↑ against <b>bench</b> →"));
}

const ElementPair *ScatterPlot::getElementAt(QPointF pixel) const
{
    const ElementPair *nearest = nullptr;
    double least = 12;
    for (const ElementPair &element : m_distribution.scatter) {
        const QPointF position = getLocation(element);
        const QPointF mark(plot().xAxis->coordToPixel(position.x()), plot().yAxis->coordToPixel(position.y()));
        if (const double distance = (mark - pixel).manhattanLength(); distance < least) {
            least = distance;
            nearest = &element;
        }
    }
    return nearest;
}

} // namespace driftscope
