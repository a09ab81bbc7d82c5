// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"

#include <QStatusBar>

class QLabel;
class QProgressBar;
class QToolButton;

namespace driftscope {

class Exports;
class Session;

/// The status bar: how comparable the runs are, and the progress of what is running, with a way to cancel it.
class StatusBar : public QStatusBar
{
    Q_OBJECT

public:
    StatusBar(Session &session, Exports &exports, QWidget *parent = nullptr);

private:
    bool eventFilter(QObject *watched, QEvent *event) override;
    void showComparability();
    void elideComparability();
    void showActivity();
    void showProgress(const Progress &progress);

    Session &m_session;
    Exports &m_exports;
    QLabel *m_comparability;
    QLabel *m_stage;
    QProgressBar *m_progress;
    QToolButton *m_cancel;
    QString m_comparabilityText;
};

} // namespace driftscope
