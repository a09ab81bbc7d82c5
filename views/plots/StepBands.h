// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/plots/NodeSeries.h"

#include <qcustomplot.h>

#include <memory>

namespace driftscope {

struct Generation;

/// Separates and labels the prefill and the decode steps behind the marks of an error plot.
class StepBands : public QCPLayerable
{
public:
    /// @p series must outlive the plot's last paint.
    StepBands(QCustomPlot *plot, const NodeSeries &series);

    /// Null draws nothing.
    void setGeneration(std::shared_ptr<const Generation> generation) { m_generation = std::move(generation); }

protected:
    void applyDefaultAntialiasingHint(QCPPainter *painter) const override { painter->setAntialiasing(false); }
    QRect clipRect() const override { return mParentPlot->axisRect()->rect(); }
    void draw(QCPPainter *painter) override;

private:
    const NodeSeries &m_series;
    std::shared_ptr<const Generation> m_generation;
};

} // namespace driftscope
