// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/ranks/RunGrid.h"
#include "views/ranks/TensorSamples.h"

#include <QWidget>

class QLabel;
class QListWidget;
class QSplitter;

namespace driftscope {

class HeatMap;
class TensorAcrossRun;
class Workspace;

/// The Ranks tab: every step and rank at a glance, the peers of the selected communication call, and the selected
/// tensor across the run.
class RanksPane : public QWidget
{
    Q_OBJECT

public:
    explicit RanksPane(Workspace &workspace, QWidget *parent = nullptr);

    /// Without a loader, a tensor is plotted for the open dump pair alone.
    void setLoader(DumpPairLoader loader);
    /// Whether the plot is still waiting for other dump pairs.
    bool isBusy() const;

protected:
    void changeEvent(QEvent *event) override;

private:
    QWidget *makeOverview();
    QWidget *makeDetails();
    void showRun();
    void showLegend();
    void showOpenDumpPair();
    void showPeers();
    void showCurrentCell();
    std::optional<std::size_t> openDumpPair() const;

    Workspace &m_workspace;
    QLabel *m_placeholder;
    QSplitter *m_splitter;
    HeatMap *m_map;
    QListWidget *m_legend;
    QLabel *m_caption;
    QLabel *m_peersTitle;
    QListWidget *m_peers;
    TensorAcrossRun *m_tensor;
    std::shared_ptr<const RunGrid> m_grid; ///< Null until the run is concluded.
    std::vector<CallRef> m_peerCalls;
};

} // namespace driftscope
