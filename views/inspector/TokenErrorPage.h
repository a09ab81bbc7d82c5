// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QWidget>

class QComboBox;
class QLabel;

namespace driftscope {

class JobTracker;
class TokenHeatMap;
class Workspace;

/// The inspector's page of error by token and layer. It reads tensors only while it is visible.
class TokenErrorPage : public QWidget
{
    Q_OBJECT

public:
    explicit TokenErrorPage(Workspace &workspace, QWidget *parent = nullptr);

    bool isBusy() const;

protected:
    void showEvent(QShowEvent *event) override;
    void hideEvent(QHideEvent *event) override;

private:
    void invalidateMap();
    void startMap();

    Workspace &m_workspace;
    QLabel *m_caption;
    QComboBox *m_detail;
    TokenHeatMap *m_heatMap;
    JobTracker *m_job;
    bool m_isCurrent = false; ///< The map that is shown or being computed is of the workspace's comparison.
};

} // namespace driftscope
