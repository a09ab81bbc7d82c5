// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/plots/StepBands.h"

#include "model/Generation.h"
#include "views/Theme.h"
#include "views/plots/PlotStyle.h"

#include <algorithm>
#include <cstdint>

namespace driftscope {

StepBands::StepBands(QCustomPlot *plot, const NodeSeries &series)
    : QCPLayerable(plot, QStringLiteral("grid"))
    , m_series(series)
{
}

void StepBands::draw(QCPPainter *painter)
{
    constexpr double minBandWidth = 3;
    constexpr double labelPadding = 4;
    if (!m_generation)
        return;
    const QRectF area = clipRect();
    const QPalette palette = mParentPlot->palette();
    const auto findPixel = [&](std::uint32_t pairIndex) {
        const auto point = std::ranges::lower_bound(m_series.points, AlignedNodeId(pairIndex), {}, &SeriesPoint::pair);
        const auto x = static_cast<double>(point - m_series.points.begin());
        return std::clamp(mParentPlot->xAxis->coordToPixel(x - 0.5), area.left(), area.right());
    };
    QColor shade = palette.text().color();
    shade.setAlphaF(0.05F);
    painter->setFont(captionFont(mParentPlot->font()));
    painter->setPen(mutedColor(palette));
    const QFontMetrics metrics = painter->fontMetrics();
    for (const GenerationStep &step : m_generation->steps) {
        const double left = findPixel(step.pairs.first);
        const QRectF band(left, area.top(), findPixel(step.pairs.first + step.pairs.count) - left, area.height());
        if (band.width() < minBandWidth)
            continue;
        if (step.tokenIndex % 2 == 1)
            painter->fillRect(band, shade);
        const QRectF labelArea = band.adjusted(labelPadding, 0, 0, 0);
        for (const QString &label : {describe(step).toQString(), QString::number(step.tokenIndex)}) {
            if (metrics.horizontalAdvance(label) <= labelArea.width()) {
                painter->drawText(labelArea, Qt::AlignLeft | Qt::AlignTop, label);
                break;
            }
        }
    }
}

} // namespace driftscope
