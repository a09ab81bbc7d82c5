// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/MainWindow.h"

#include "app/window/Commands.h"
#include "app/window/ComparisonPage.h"
#include "app/window/Exports.h"
#include "app/window/OpenDialog.h"
#include "app/window/Session.h"
#include "app/window/StatusBar.h"
#include "app/window/WelcomePage.h"
#include "exporters/SummaryMessages.h"
#include "views/Icons.h"
#include "views/filter/ActiveFilter.h"
#include "views/findings/Banner.h"
#include "views/graph/GraphController.h"

#include <QBoxLayout>
#include <QDropEvent>
#include <QMimeData>
#include <QScreen>
#include <QSettings>
#include <QStackedWidget>
#include <QToolButton>

namespace driftscope {

namespace {

QStringList droppedPaths(const QMimeData &data)
{
    QStringList paths;
    for (const QUrl &url : data.urls()) {
        if (url.isLocalFile())
            paths += url.adjusted(QUrl::StripTrailingSlash).toLocalFile();
    }
    return paths.size() <= 2 ? paths : QStringList();
}

} // namespace

MainWindow::MainWindow(Session &session)
    : m_session(session)
    , m_filter(new ActiveFilter(session.workspace(), this))
    , m_exports(new Exports(session, this))
    , m_notice(new Banner)
    , m_pages(new QStackedWidget)
    , m_page(new ComparisonPage(session, *m_filter))
{
    setAcceptDrops(true);
    setContextMenuPolicy(Qt::NoContextMenu);
    setStatusBar(new StatusBar(session, *m_exports));
    auto *welcome = new WelcomePage(session);
    m_pages->addWidget(welcome);
    m_pages->addWidget(m_page);
    setCentralWidget(new QWidget);
    auto *layout = new QVBoxLayout(centralWidget());
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(m_notice);
    layout->addWidget(m_pages, 1);
    createNotice();
    new Commands(*this);

    connect(welcome, &WelcomePage::dialogRequested, this, [this] { askToOpen(m_session.setup()); });
    connect(welcome, &WelcomePage::openRequested, this, [this](const SessionOptions &setup) { m_session.open(setup); });
    connect(&session, &Session::opening, this, [this](bool isReload) {
        m_notice->hide();
        if (!isReload)
            m_filter->setFilter({});
    });
    connect(&session, &Session::failed, this, &MainWindow::showFailure);
    connect(&session, &Session::runChanged, this, &MainWindow::showPage);
    connect(&session.workspace(), &Workspace::comparisonChanged, this, &MainWindow::showPage);
    connect(m_exports, &Exports::failed, this, &MainWindow::showFailure);
    connect(m_exports, &Exports::written, this,
            [this](const QString &path) { statusBar()->showMessage(tr("Wrote %1").arg(path), 10'000); });

    if (!restoreGeometry(QSettings().value(QStringLiteral("layout/geometry")).toByteArray()))
        resize(QSize(1600, 960).boundedTo(screen()->availableSize()));
    showPage();
}

void MainWindow::createNotice()
{
    auto *dismiss = new QToolButton;
    dismiss->setIcon(lineIcon("close"));
    dismiss->setText(tr("Dismiss"));
    dismiss->setAutoRaise(true);
    connect(dismiss, &QToolButton::clicked, m_notice, &QWidget::hide);
    m_notice->setObjectName(QStringLiteral("notice"));
    m_notice->addTrailingWidget(dismiss);
    m_notice->hide();
}

void MainWindow::showFailure(const Diagnostic &diagnostic)
{
    m_notice->setMessage(Status::Origin, tr("Error"), toQString(describeProblem(diagnostic)));
    m_notice->show();
}

void MainWindow::showPage()
{
    setWindowTitle(m_session.setup().title());
    m_pages->setCurrentIndex(m_session.workspace().comparison() ? m_pages->indexOf(m_page) : 0);
}

void MainWindow::askToOpen(const SessionOptions &setup)
{
    auto *dialog = new OpenDialog(setup, this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    connect(dialog, &QDialog::accepted, this, [this, dialog] { m_session.open(dialog->setup()); });
    dialog->open();
}

bool MainWindow::isBusy() const
{
    return m_session.isBusy() || std::ranges::any_of(findChildren<JobTracker *>(), &JobTracker::isRunning)
        || std::ranges::any_of(findChildren<GraphController *>(), &GraphController::isBusy);
}

void MainWindow::saveLayout() const
{
    QSettings().setValue(QStringLiteral("layout/geometry"), saveGeometry());
    m_page->saveLayout();
}

void MainWindow::closeEvent(QCloseEvent *)
{
    saveLayout();
}

void MainWindow::dragEnterEvent(QDragEnterEvent *event)
{
    if (!droppedPaths(*event->mimeData()).empty())
        event->acceptProposedAction();
}

void MainWindow::dropEvent(QDropEvent *event)
{
    const QStringList paths = droppedPaths(*event->mimeData());
    SessionOptions dropped{paths.value(0), paths.value(1)};
    const SessionOptions &shown = m_session.setup();
    // Directories dropped one after the other are the target and then its bench.
    if (paths.size() == 1 && m_session.pipeline() && shown.bench.isEmpty() && !shown.isSavedComparison()
        && !dropped.isSavedComparison())
        dropped = {shown.target, dropped.target, shown.options};
    m_session.open(dropped);
    event->acceptProposedAction();
}

} // namespace driftscope
