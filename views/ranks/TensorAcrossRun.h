// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/ranks/SamplePlot.h"

class QComboBox;
class QLabel;
class QPushButton;

namespace driftscope {

class JobTracker;
class Workspace;

/// Follows the selected tensor through the other steps and ranks. They are read in the background, one at a time:
/// at once in a small run, and on request in a large one.
class TensorAcrossRun : public QWidget
{
    Q_OBJECT

public:
    explicit TensorAcrossRun(Workspace &workspace, QWidget *parent = nullptr);

    void setLoader(DumpPairLoader loader);
    void setGrid(std::shared_ptr<const RunGrid> grid);
    bool isBusy() const;

protected:
    void showEvent(QShowEvent *event) override;

private:
    void followSelection();
    void forget();
    void load();
    void refresh();
    QString statusText() const;

    Workspace &m_workspace;
    JobTracker *m_job;
    QLabel *m_title;
    QComboBox *m_quantity;
    QComboBox *m_axis;
    SamplePlot *m_plot;
    QLabel *m_status;
    QPushButton *m_button;
    DumpPairLoader m_loader;
    std::shared_ptr<const RunGrid> m_grid;
    std::optional<std::size_t> m_openDumpPairIndex;
    std::optional<TensorAddress> m_address;
    std::vector<TensorSample> m_samples;
    std::vector<bool> m_isRead; ///< By dump pair.
    std::size_t m_unreadableCount = 0;
};

} // namespace driftscope
