// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/inspector/ElementPlot.h"

#include "views/plots/PlotStyle.h"

#include <qcustomplot.h>

#include <QBoxLayout>
#include <QLabel>
#include <QToolTip>

namespace driftscope {

ElementPlot::ElementPlot(QWidget *parent)
    : QWidget(parent)
    , m_title(new QLabel)
    , m_bar(new QHBoxLayout)
    , m_plot(new QCustomPlot(this))
{
    m_title->setFont(captionFont(font()));
    m_title->setTextFormat(Qt::RichText);
    m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_title->setMinimumHeight(fontMetrics().height() + 6);
    m_bar->addWidget(m_title, 1);
    m_plot->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    m_plot->setMinimumSize(120, 60);
    m_plot->setPlottingHint(QCP::phCacheLabels, false); // Cached labels lose the screen's text smoothing.
    m_plot->axisRect()->setMinimumMargins({40, 9, 8, 4});
    m_plot->installEventFilter(this);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addLayout(m_bar);
    layout->addWidget(m_plot, 1);
}

void ElementPlot::reset(const TensorMetadata &facts)
{
    m_facts = facts;
    m_hasData = false;
    invalidate();
}

void ElementPlot::present()
{
    m_hasData = true;
    invalidate();
}

void ElementPlot::invalidate()
{
    if (!std::exchange(m_isRedrawQueued, true))
        QMetaObject::invokeMethod(this, &ElementPlot::redraw, Qt::QueuedConnection);
}

void ElementPlot::redraw()
{
    m_isRedrawQueued = false;
    m_plot->clearPlottables();
    stylePlot(*m_plot);
    for (QCPAxis *axis : {m_plot->xAxis, m_plot->yAxis}) {
        axis->setVisible(m_hasData);
        axis->setTickPen(Qt::NoPen);
    }
    m_hasData ? draw() : setTitle(tr("Reading…"));
    m_plot->replot();
}

void ElementPlot::setTitle(QString html, bool hasNonFinite)
{
    if (hasNonFinite)
        html += QStringLiteral(" &nbsp;<b style='color:%1'>■ %2</b>")
                    .arg(nonFiniteColor(palette()).name(), tr("NaN or Inf"));
    m_title->setText(html);
}

void ElementPlot::addControl(QWidget *control)
{
    m_bar->addWidget(control);
}

void ElementPlot::markNonFinite(const QList<double> &keys, const QList<double> &values)
{
    QCPGraph *marks = m_plot->addGraph();
    marks->setLineStyle(QCPGraph::lsNone);
    marks->setAdaptiveSampling(false);
    marks->setScatterStyle({QCPScatterStyle::ssCross, QPen(nonFiniteColor(palette()), 2), Qt::NoBrush, 8});
    marks->setData(keys, values);
}

bool ElementPlot::eventFilter(QObject *watched, QEvent *event)
{
    const auto elementUnder
        = [this](QPointF pixel) { return m_hasData && !m_isRedrawQueued ? getElementAt(pixel) : nullptr; };
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::Resize) {
        invalidate();
    } else if (event->type() == QEvent::ToolTip) {
        const auto *help = static_cast<QHelpEvent *>(event);
        const ElementPair *element = elementUnder(help->pos());
        QToolTip::showText(help->globalPos(), element ? m_facts.formatTooltip(*element) : QString(), m_plot);
        return true;
    } else if (event->type() == QEvent::MouseMove) {
        m_plot->setCursor(elementUnder(static_cast<QMouseEvent *>(event)->position()) ? Qt::PointingHandCursor
                                                                                      : Qt::ArrowCursor);
    } else if (event->type() == QEvent::MouseButtonRelease) {
        const auto *mouse = static_cast<QMouseEvent *>(event);
        if (const ElementPair *element = elementUnder(mouse->position()); element && mouse->button() == Qt::LeftButton)
            Q_EMIT elementChosen(element->position);
    }
    return QWidget::eventFilter(watched, event);
}

} // namespace driftscope
