// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/GraphPane.h"

#include "views/JobTracker.h"
#include "views/Workspace.h"
#include "views/graph/GraphController.h"
#include "views/graph/GraphExport.h"

#include <QBoxLayout>
#include <QFileDialog>
#include <QLabel>
#include <QMenu>
#include <QToolBar>
#include <QToolButton>

namespace driftscope {

GraphPane::GraphPane(Workspace &workspace, QWidget *parent)
    : QWidget(parent)
    , m_workspace(workspace)
    , m_view(new GraphView(this))
    , m_benchView(new GraphView(this))
    , m_controller(new GraphController(workspace, *m_view, *m_benchView, this))
    , m_exportJob(new JobTracker(this))
    , m_message(new QLabel(this))
{
    auto *bar = new QToolBar(this);
    bar->setAccessibleName(tr("Graph commands"));
    addPassCommands(*bar);
    bar->addSeparator();
    addTraceCommands(*bar);
    bar->addSeparator();
    addViewCommands(*bar);
    addNodeCommands();

    m_message->setTextFormat(Qt::PlainText);
    m_message->setWordWrap(true);
    m_message->setMargin(6);
    m_benchView->setSide(GraphSide::Bench);
    auto *views = new QHBoxLayout;
    views->setSpacing(0);
    views->addWidget(m_view, 1);
    views->addWidget(m_benchView, 1);
    auto *layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(bar);
    layout->addLayout(views, 1);
    layout->addWidget(m_message);
    setFocusProxy(m_view);

    connect(m_view, &GraphView::menuRequested, this, &GraphPane::showMenu);
    connect(m_benchView, &GraphView::menuRequested, this, &GraphPane::showMenu);
    connect(m_controller, &GraphController::changed, this, &GraphPane::updateCommands);
    connect(m_exportJob, &JobTracker::failed, this, [this](const Diagnostic &error) {
        showMessage(tr("%1: %2").arg(toQString(error.file), error.message.toQString()));
    });
    updateCommands();
}

QAction *GraphPane::addCommand(const char *name, const QString &text, const QList<QKeySequence> &keys,
                               const std::function<void()> &run)
{
    QAction *action = addAction(text);
    action->setObjectName(QLatin1String(name));
    action->setShortcuts(keys);
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    if (!keys.empty())
        action->setToolTip(tr("%1 (%2)").arg(text, keys.front().toString(QKeySequence::NativeText)));
    connect(action, &QAction::triggered, this, [this, run] {
        run();
        updateCommands();
    });
    return action;
}

void GraphPane::addPassCommands(QToolBar &bar)
{
    m_forward = addCommand("graphForward", tr("Forward"), {}, [this] { m_controller->showPass(false); });
    m_backward = addCommand("graphBackward", tr("Backward"), {}, [this] { m_controller->showPass(true); });
    for (QAction *action : {m_forward, m_backward}) {
        action->setCheckable(true);
        bar.addAction(action);
    }
}

void GraphPane::addTraceCommands(QToolBar &bar)
{
    const auto add = [&](const char *name, const QString &text, Qt::Key key, TraceDirection direction) {
        QAction *action = addCommand(name, text, {key}, [this, direction] {
            m_controller->setTrace(m_controller->trace() == direction ? std::nullopt : std::optional(direction));
        });
        action->setCheckable(true);
        bar.addAction(action);
        return action;
    };
    m_upstream = add("graphUpstream", tr("Trace Upstream"), Qt::Key_U, TraceDirection::Upstream);
    m_upstream->setIconText(tr("Upstream"));
    m_downstream = add("graphDownstream", tr("Trace Downstream"), Qt::Key_D, TraceDirection::Downstream);
    m_downstream->setIconText(tr("Downstream"));
}

void GraphPane::addViewCommands(QToolBar &bar)
{
    constexpr double zoomStep = 1.25;
    m_sideBySide = addCommand("graphSideBySide", tr("Side by Side"), {Qt::Key_S}, [] { });
    m_sideBySide->setCheckable(true);
    bar.addAction(m_sideBySide);
    auto *gap = new QWidget(&bar);
    gap->setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    bar.addWidget(gap);
    bar.addAction(addCommand("graphFit", tr("Zoom to Fit"), {Qt::Key_F}, [this] { m_view->zoomToFit(); }));
    bar.actions().back()->setIconText(tr("Fit"));

    auto *more = new QMenu(tr("More"), this);
    more->addAction(
        addCommand("graphZoomIn", tr("Zoom In"), {Qt::Key_Plus, Qt::Key_Equal}, [this] { m_view->zoomBy(zoomStep); }));
    more->addAction(
        addCommand("graphZoomOut", tr("Zoom Out"), {Qt::Key_Minus}, [this] { m_view->zoomBy(1 / zoomStep); }));
    more->addAction(addCommand("graphCentre", tr("Centre on the Selection"), {Qt::Key_C}, [this] {
        if (m_controller->scene())
            m_view->centreOn(m_view->current());
    }));
    more->addSeparator();
    more->addAction(addCommand("graphExpandAll", tr("Expand All"), {}, [this] { m_controller->openDeeply(0); }));
    more->addAction(addCommand("graphCollapseAll", tr("Collapse All"), {}, [this] { m_controller->closeAll(); }));
    QAction *fold = addCommand("graphFold", tr("Collapse Matching Layers"), {}, [this] {
        m_controller->setFoldsHealthyLayers(!m_controller->state().foldsHealthyLayers);
    });
    fold->setCheckable(true);
    fold->setChecked(m_controller->state().foldsHealthyLayers);
    more->addAction(fold);
    more->addSeparator();
    more->addAction(addCommand("graphExport", tr("Export Graph…"), {}, [this] { askWhereToExport(); }));
    bar.addAction(more->menuAction());
    qobject_cast<QToolButton *>(bar.widgetForAction(more->menuAction()))->setPopupMode(QToolButton::InstantPopup);
}

void GraphPane::addNodeCommands()
{
    m_toggle
        = addCommand("graphToggle", tr("Expand or Collapse"), {}, [this] { m_controller->toggle(m_view->current()); });
    m_openInside = addCommand("graphExpandInside", tr("Expand Everything Inside"), {Qt::Key_Asterisk},
                              [this] { m_controller->openDeeply(m_view->current()); });
    m_jump = addCommand("graphJump", tr("Jump Between Forward and Backward"), {Qt::Key_B}, [this] {
        if (const AlignedNodeId counterpart
            = findCounterpartInOtherPass(*m_workspace.comparison()->alignment, m_controller->currentBox()->pair))
            m_workspace.select(counterpart);
        else
            m_controller->showPass(!m_controller->state().showsBackward);
    });
}

void GraphPane::updateCommands()
{
    const GraphScenePtr &scene = m_controller->scene();
    const SceneBox *box = m_controller->currentBox();
    const bool hasBackward = scene && scene->index->hasBackwardPass();
    m_forward->setChecked(!m_controller->state().showsBackward);
    m_backward->setChecked(m_controller->state().showsBackward);
    m_backward->setEnabled(hasBackward);
    m_upstream->setChecked(m_controller->trace() == TraceDirection::Upstream);
    m_downstream->setChecked(m_controller->trace() == TraceDirection::Downstream);
    m_toggle->setEnabled(box && box->isExpandable);
    m_openInside->setEnabled(box && box->isExpandable);
    m_jump->setEnabled(box && box->pair && hasBackward);
    m_sideBySide->setEnabled(m_workspace.comparison() && !m_workspace.comparison()->alignment->isSingleRun());
    const bool isSplit = m_sideBySide->isEnabled() && m_sideBySide->isChecked();
    m_view->setSide(isSplit ? GraphSide::Target : GraphSide::Merged);
    m_benchView->setVisible(isSplit);

    if (scene && m_controller->trace() && scene->index->comparison().evaluation->flow.empty())
        showMessage(tr("No data flow was recovered from these dumps, so there is nothing to trace."));
    else
        showMessage(scene ? scene->problem.toQString() : QString());
}

void GraphPane::showMenu(const QPoint &globalPosition)
{
    auto *menu = new QMenu(this);
    menu->setAttribute(Qt::WA_DeleteOnClose);
    menu->addActions({m_toggle, m_openInside});
    menu->addSeparator();
    menu->addActions({m_upstream, m_downstream, m_jump});
    if (const SceneBox *box = m_controller->currentBox(); box && box->pair) {
        menu->addSeparator();
        menu->addAction(tr("More for This Node…"), this,
                        [this, globalPosition] { Q_EMIT m_workspace.nodeMenuRequested(globalPosition); });
    }
    menu->popup(globalPosition);
}

void GraphPane::askWhereToExport()
{
    QFileDialog dialog(this, tr("Export Graph"), QStringLiteral("graph"));
    const QStringList filters = {tr("SVG image (*.svg)"), tr("PNG image (*.png)"), tr("Graphviz source (*.dot)")};
    const QStringList suffixes = {QStringLiteral("svg"), QStringLiteral("png"), QStringLiteral("dot")};
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setNameFilters(filters);
    dialog.setDefaultSuffix(suffixes.front());
    connect(&dialog, &QFileDialog::filterSelected, &dialog,
            [&](const QString &filter) { dialog.setDefaultSuffix(suffixes.value(filters.indexOf(filter))); });
    if (dialog.exec() == QDialog::Accepted)
        exportTo(dialog.selectedFiles().value(0));
}

void GraphPane::exportTo(const QString &path)
{
    if (!m_controller->scene())
        return;
    m_exportJob->start(
        [scene = m_controller->scene(), colors = GraphColors(palette()), path](const TaskContext &task) {
            exportScene(*scene, colors, path, task);
            return path;
        },
        [this](const QString &saved) { showMessage(tr("The graph was saved as %1.").arg(saved)); });
}

void GraphPane::showMessage(const QString &message)
{
    m_message->setText(message);
    m_message->setVisible(!message.isEmpty());
}

void GraphPane::hideEvent(QHideEvent *)
{
    m_controller->setActive(false);
}

void GraphPane::showEvent(QShowEvent *)
{
    m_controller->setActive(true);
}

} // namespace driftscope
