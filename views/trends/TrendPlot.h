// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"
#include "model/TimeSeries.h"

#include <QWidget>

class QCustomPlot;

namespace driftscope {

/// One monitored tensor against the step, in the target and in the bench. The wheel zooms, a drag pans, and a double
/// click shows all steps again.
class TrendPlot : public QWidget
{
    Q_OBJECT

public:
    explicit TrendPlot(QWidget *parent = nullptr);

    /// Without a row, the plot is empty. Without a quantity, it shows the tensor's size.
    void showRow(ComparisonPtr comparison, AlignedValueId row, std::optional<Quantity> quantity);
    void markStep(std::optional<std::int32_t> step);
    const QCustomPlot &plot() const { return *m_plot; }

protected:
    void changeEvent(QEvent *event) override;

private:
    void redraw();
    void addSide(const TimeSeriesTable &series, ValueId value, bool isBench);
    void scaleAxes();
    void addMarks();

    QCustomPlot *m_plot;
    ComparisonPtr m_comparison;
    AlignedValueId m_row;
    std::optional<Quantity> m_quantity;
    std::optional<std::int32_t> m_markedStep;
};

} // namespace driftscope
