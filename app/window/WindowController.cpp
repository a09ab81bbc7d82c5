// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/WindowController.h"

#include "app/window/Appearance.h"
#include "app/window/ComparisonPage.h"
#include "views/filter/ActiveFilter.h"

namespace driftscope {

WindowController::WindowController(const SessionOptions &setup, const std::string &node)
{
    if (!setup.isEmpty())
        m_session.open(setup, node);
    createWindow();
}

void WindowController::createWindow()
{
    m_window = std::make_unique<MainWindow>(m_session);
    // Queued, because the menu that asks for it is about to be destroyed.
    connect(m_window.get(), &MainWindow::languageChosen, this, &WindowController::changeLanguage, Qt::QueuedConnection);
}

void WindowController::changeLanguage(const QString &language)
{
    try {
        useWindowLanguage(language);
    } catch (const Error &error) {
        Q_EMIT m_session.failed(error.diagnostic());
        return;
    }
    m_window->saveLayout();
    const std::unique_ptr<MainWindow> replaced = std::move(m_window);
    createWindow();
    m_window->page().showView(replaced->page().currentView());
    m_window->filter().setFilter(replaced->filter().filter());
    m_window->show();

    // The new panes learn what is open as they would of any comparison.
    Workspace &workspace = m_session.workspace();
    const AlignedNodeId pair = workspace.selectedPair();
    const AlignedValueId row = workspace.selectedRow();
    const ComparisonPtr comparison = workspace.comparison();
    const auto tensors = workspace.tensors();
    workspace.setComparison(nullptr, nullptr, workspace.dumpPairIndex());
    workspace.setComparison(comparison, tensors, workspace.dumpPairIndex());
    workspace.setRunResult(workspace.runResult());
    workspace.select(pair, row);
}

} // namespace driftscope
