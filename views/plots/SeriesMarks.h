// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/plots/NodeSeries.h"

#include <qcustomplot.h>

namespace driftscope {

/// A dot for a forward call, a triangle for a backward one.
void paintSeriesMark(QPainter &painter, QPointF centre, double radius, const QColor &color, bool isBackward);
QColor roundingBandColor(const QPalette &palette);

/// Draws a series on a plot's main axes. Points that share a few pixels become one mark with their worst status, so
/// the cost of drawing follows the size of the plot and no bad node is hidden.
class SeriesMarks : public QCPLayerable
{
public:
    explicit SeriesMarks(QCustomPlot *plot);

    const NodeSeries &series() const { return m_series; }
    void setSeries(NodeSeries series) { m_series = std::move(series); }
    void setSelection(AlignedNodeId pair) { m_selection = pair; }
    QPointF getPosition(std::size_t index) const;
    /// The point that a pointer at @p position means, if any is near.
    std::optional<std::size_t> indexAt(QPointF position) const;

protected:
    void applyDefaultAntialiasingHint(QCPPainter *painter) const override;
    QRect clipRect() const override;
    void draw(QCPPainter *painter) override;

private:
    static constexpr int bandStep = 3;

    /// The points between two horizontal pixel positions, as [first, last).
    std::pair<std::size_t, std::size_t> indicesBetween(double left, double right) const;
    QColor getColor(Status status) const;
    void drawBackwardStretches(QPainter &painter) const;
    /// The top pixel of the rounding band in each column of bandStep pixels; below the plot where there is no band.
    std::vector<int> computeBandTops() const;
    void drawBand(QPainter &painter) const;
    void drawMarks(QPainter &painter, bool ofReference) const;
    void drawFindings(QPainter &painter) const;
    void drawSelection(QPainter &painter) const;

    NodeSeries m_series;
    AlignedNodeId m_selection;
};

} // namespace driftscope
