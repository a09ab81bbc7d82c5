// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/plots/NodeSeries.h"

#include <QWidget>

class QComboBox;
class QCustomPlot;

namespace driftscope {

class JobTracker;
class SeriesMarks;
class StepBands;
class Workspace;

/// A strip that plots each node's error, norm or metric against execution order on a log scale. A click selects a
/// node, the wheel zooms, a drag pans, and a double click shows the whole run again.
class ErrorPlot : public QWidget
{
    Q_OBJECT

public:
    explicit ErrorPlot(Workspace &workspace, QWidget *parent = nullptr);

    QSize sizeHint() const override { return {600, 110}; }
    const SeriesMarks &marks() const { return *m_marks; }

protected:
    void paintEvent(QPaintEvent *event) override;
    bool eventFilter(QObject *watched, QEvent *event) override;

private:
    void listQuantities();
    void rebuild(bool keepsZoom);
    void showSeries(NodeSeries series, bool keepsZoom);
    void labelLevels();
    void showSelection();
    QString formatTooltip(const SeriesPoint &point) const;

    Workspace &m_workspace;
    QCustomPlot *m_plot;
    SeriesMarks *m_marks;
    StepBands *m_steps;
    QComboBox *m_choice;
    JobTracker *m_job;
    std::vector<PlotQuantity> m_quantities;
    QString m_preferredQuantity; ///< The user's last choice, kept for the next comparison that has it.
    QPoint m_pressPosition;
};

} // namespace driftscope
