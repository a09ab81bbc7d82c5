// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/window/SessionOptions.h"
#include "base/Diagnostic.h"

#include <QMainWindow>

class QStackedWidget;

namespace driftscope {

class ActiveFilter;
class Banner;
class ComparisonPage;
class Exports;
class Session;

/// The frame around a session: tool bar, messages, and either the welcome page or the comparison.
class MainWindow : public QMainWindow
{
    Q_OBJECT

public:
    explicit MainWindow(Session &session);

    Session &session() const { return m_session; }
    ActiveFilter &filter() const { return *m_filter; }
    Exports &exports() const { return *m_exports; }
    ComparisonPage &page() const { return *m_page; }

    /// Shows the open dialog, filled in from @p setup.
    void askToOpen(const SessionOptions &setup);
    /// Whether the session or any pane is still working in the background.
    bool isBusy() const;
    void saveLayout() const;

Q_SIGNALS:
    /// Widgets are translated when they are made, so the owner replaces this window.
    void languageChosen(const QString &language);

protected:
    void closeEvent(QCloseEvent *event) override;
    void dragEnterEvent(QDragEnterEvent *event) override;
    void dropEvent(QDropEvent *event) override;

private:
    void createNotice();
    void showFailure(const Diagnostic &diagnostic);
    void showPage();

    Session &m_session;
    ActiveFilter *m_filter;
    Exports *m_exports;
    Banner *m_notice;
    QStackedWidget *m_pages;
    ComparisonPage *m_page;
};

} // namespace driftscope
