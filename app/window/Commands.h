// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QKeySequence>
#include <QObject>

#include <functional>

class QAction;
class QMenu;

namespace driftscope {

class ManualPairingActions;
class MainWindow;
class SearchField;
class SelectionHistory;
class Session;

/// The window's menus and tool bar, and when each of their commands applies.
class Commands : public QObject
{
    Q_OBJECT

public:
    explicit Commands(MainWindow &window);

private:
    using Condition = std::function<bool()>;

    /// An action that is enabled while @p applies.
    QAction *add(QMenu &menu, const char *name, const QString &text, const QKeySequence &keys,
                 const std::function<void()> &run, Condition applies = {});
    /// Switches of which one is on. The choice is stored under @p setting, as the first of its pair.
    void addChoices(QMenu &menu, const QString &setting, const QList<std::pair<QString, QString>> &choices,
                    const std::function<void(const QString &)> &choose);
    QAction *named(const char *name) const;
    void addFileMenu();
    void addExportMenu(QMenu &menu);
    void addEditMenu();
    void addViewMenu();
    void addGoMenu();
    void addFindingMenu();
    void addHelpMenu();
    void addToolBar();
    void toggleSuppression();
    void update();

    bool hasComparison() const;
    bool canExport() const;

    MainWindow &m_window;
    Session &m_session;
    SelectionHistory *m_history;
    ManualPairingActions *m_dumpPairIndex;
    SearchField *m_search;
    QMenu *m_exportMenu = nullptr;
    std::vector<std::pair<QAction *, Condition>> m_conditions;
};

} // namespace driftscope
