// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/TimeSeries.h"
#include "views/trends/TrendGrid.h"

#include <QWidget>

class QComboBox;
class QLabel;
class QLineEdit;

namespace driftscope {

class JobTracker;
class TrendPlot;
class Workspace;

/// The Trends tab: a monitor's tensors by step or by rank as a heat map, above the selected tensor's lines.
class TrendsPane : public QWidget
{
    Q_OBJECT

public:
    explicit TrendsPane(Workspace &workspace, QWidget *parent = nullptr);

    /// Whether the heat map is still being coloured.
    bool isBusy() const;

private:
    QLayout *makeControls();
    bool hasTimeSeries() const;
    bool isByRank() const;
    std::optional<Quantity> quantity() const;
    AlignedValueId selectedRow() const;
    void listChoices();
    void rebuild();
    void showGrid(TrendGrid grid);
    void showSelection();
    void selectCurrentCell();

    Workspace &m_workspace;
    QLabel *m_placeholder;
    QWidget *m_content;
    QComboBox *m_metric;
    QComboBox *m_quantity;
    QComboBox *m_columns;
    QLineEdit *m_filter;
    HeatMap *m_map;
    QLabel *m_caption;
    TrendPlot *m_plot;
    JobTracker *m_job;
    QStringList m_nodes; ///< By line of the map.
    std::vector<std::size_t> m_dumpPairs; ///< By column; empty while the columns are steps.
    bool m_isFollowing = false; ///< The map is being moved to the selection, and must not change it.
};

} // namespace driftscope
