// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QWidget>

class QAction;
class QLabel;
class QToolBar;

namespace driftscope {

class GraphController;
class GraphView;
class JobTracker;
class Workspace;

/// The graph tab: nested modules that open in place, the data flow between them, and the commands that act on them.
class GraphPane : public QWidget
{
    Q_OBJECT

public:
    explicit GraphPane(Workspace &workspace, QWidget *parent = nullptr);

    GraphController &controller() const { return *m_controller; }
    /// The merged graph, or the target's side.
    GraphView &view() const { return *m_view; }
    GraphView &benchView() const { return *m_benchView; }
    /// Saves what is open in the background, and reports the outcome under the graph.
    void exportTo(const QString &path);

protected:
    void hideEvent(QHideEvent *event) override;
    void showEvent(QShowEvent *event) override;

private:
    QAction *addCommand(const char *name, const QString &text, const QList<QKeySequence> &keys,
                        const std::function<void()> &run);
    void addPassCommands(QToolBar &bar);
    void addTraceCommands(QToolBar &bar);
    void addViewCommands(QToolBar &bar);
    void addNodeCommands();
    void updateCommands();
    void showMenu(const QPoint &globalPosition);
    void askWhereToExport();
    void showMessage(const QString &message);

    Workspace &m_workspace;
    GraphView *m_view;
    GraphView *m_benchView;
    GraphController *m_controller;
    JobTracker *m_exportJob;
    QLabel *m_message;
    QAction *m_forward = nullptr;
    QAction *m_backward = nullptr;
    QAction *m_upstream = nullptr;
    QAction *m_downstream = nullptr;
    QAction *m_sideBySide = nullptr;
    QAction *m_toggle = nullptr;
    QAction *m_openInside = nullptr;
    QAction *m_jump = nullptr;
};

} // namespace driftscope
