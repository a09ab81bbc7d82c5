// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/plots/PlotStyle.h"

#include "views/Theme.h"

#include <qcustomplot.h>

#include <cmath>

namespace driftscope {

QColor inkColor(const QPalette &palette, double strength)
{
    return blend(palette.color(QPalette::Active, QPalette::Base), palette.color(QPalette::Active, QPalette::Text),
                 strength);
}

QFont captionFont(QFont font)
{
    constexpr double shrink = 0.85;
    if (font.pointSizeF() > 0)
        font.setPointSizeF(font.pointSizeF() * shrink);
    else
        font.setPixelSize(qRound(font.pixelSize() * shrink));
    return font;
}

void stylePlot(QCustomPlot &plot)
{
    const QPalette &palette = plot.palette();
    plot.setBackground(palette.base());
    for (QCPAxis *axis : {plot.xAxis, plot.yAxis}) {
        axis->setBasePen(axis == plot.xAxis ? QPen(borderColor(palette)) : QPen(Qt::NoPen));
        axis->setTickLength(0);
        axis->setTickPen(Qt::NoPen);
        axis->setSubTicks(false);
        axis->setTickLabelPadding(axis == plot.xAxis ? 2 : 5);
        axis->setTickLabelColor(mutedColor(palette));
        axis->setTickLabelFont(captionFont(plot.font()));
        axis->setLabelColor(mutedColor(palette));
        axis->setLabelFont(captionFont(plot.font()));
        axis->grid()->setPen(QPen(inkColor(palette, 0.09)));
        axis->grid()->setZeroLinePen(Qt::NoPen);
    }
    plot.yAxis->setNumberFormat(QStringLiteral("g")); // Or "1e-3" is typeset as a product.
    plot.xAxis->grid()->setVisible(false);
    plot.legend->setBrush(Qt::NoBrush);
    plot.legend->setBorderPen(Qt::NoPen);
    plot.legend->setTextColor(inkColor(palette, 0.8));
    plot.legend->setFont(captionFont(plot.font()));
}

QString plotNumber(double value)
{
    if (std::isnan(value))
        return QStringLiteral("NaN");
    if (std::isinf(value))
        return value > 0 ? QStringLiteral("Inf") : QStringLiteral("-Inf");
    if (value != 0 && std::abs(value) < 1e-3)
        return QString::number(value, 'e', 1).replace(QStringLiteral("e-0"), QStringLiteral("e-"));
    return QString::number(value, 'g', 3);
}

int labelStride(double cellSize, double needed)
{
    for (int decade = 1;; decade *= 10) {
        for (const int stride : {decade, 2 * decade, 5 * decade}) {
            if (stride * cellSize >= needed || stride > 1'000'000)
                return stride;
        }
    }
}

QString tooltipOfLines(const QStringList &lines)
{
    QString html;
    for (const QString &line : lines)
        html += (html.isEmpty() ? QStringLiteral("<b>%1</b>") : QStringLiteral("<br>%1")).arg(line.toHtmlEscaped());
    return QStringLiteral("<p style='white-space:pre'>%1</p>").arg(html);
}

} // namespace driftscope
