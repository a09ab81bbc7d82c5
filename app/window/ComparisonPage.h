// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QWidget>

#include <optional>

class QSplitter;
class QStackedWidget;
class QTabBar;

namespace driftscope {

class ActiveFilter;
class Banner;
class FilterBar;
class FindingsPane;
class RowTableView;
class Session;
class TablePane;
class TreePane;

/// Lays out the panes that show a comparison, under its verdict.
class ComparisonPage : public QWidget
{
    Q_OBJECT

public:
    ComparisonPage(Session &session, ActiveFilter &filter, QWidget *parent = nullptr);

    FindingsPane &findings() const { return *m_findings; }
    TreePane &tree() const { return *m_tree; }
    TablePane &table() const { return *m_table; }
    /// The tree or the table, if one of them is in front.
    RowTableView *currentLines() const;

    struct View
    {
        QString name; ///< Untranslated, as --view takes it.
        QString title;
    };
    const std::vector<View> &views() const { return m_views; }
    QString currentView() const;
    /// Returns false if there is no such view.
    bool showView(const QString &name);
    /// Shows the tree if the overview is in front.
    void leaveOverview();

    /// Panes that the user can hide. Each has an object name and an accessible name.
    QList<QWidget *> optionalPanes() const { return m_optionalPanes; }
    void saveLayout() const;
    void resetLayout();

protected:
    void showEvent(QShowEvent *event) override;

private:
    enum class Input : std::uint8_t { Calls, Monitor, Results };

    QWidget *createOverview();
    QWidget *createViews();
    void showTab(int tab);
    int addView(const QString &name, const QString &title, QWidget *view);
    QWidget *optional(QWidget *pane, const char *name, const QString &title);
    void arrangeByDefault();
    void showVerdict();
    /// Monitors open on their trends and result files on their table, and neither has source lines. Calls open on the
    /// overview.
    void suitInput();

    Session &m_session;
    Banner *m_verdict;
    FindingsPane *m_findings;
    TreePane *m_tree;
    TablePane *m_table;
    QTabBar *m_tabs;
    FilterBar *m_filterBar;
    QStackedWidget *m_pages; ///< The overview, and the panes that all other views share.
    QStackedWidget *m_stack; ///< The views after the overview.
    std::vector<View> m_views;
    QList<QSplitter *> m_splitters;
    QList<QWidget *> m_optionalPanes;
    QWidget *m_source = nullptr;
    int m_trendsTab = 0;
    std::optional<Input> m_input; ///< Unset until something has been opened.
    bool m_hasChosenView = false;
    bool m_isSourceSetAside = false;
    bool m_hasLayout = false;
};

} // namespace driftscope
