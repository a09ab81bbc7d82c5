// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QHash>
#include <QTableView>
#include <QTimer>

namespace driftscope {

class Workspace;

/// What the tree and the table have in common: a view of millions of lines with a choice of columns, copying, and
/// the shared context menu.
class RowTableView : public QTableView
{
    Q_OBJECT

public:
    /// The choice of columns is remembered under @p name.
    RowTableView(Workspace &workspace, const QString &name, QWidget *parent);

    void setModel(QAbstractItemModel *model) override;
    /// A menu with a switch for each column, which deletes itself when it closes.
    QMenu *createColumnMenu();
    /// Puts the selected lines on the clipboard as tab-separated text, under their headers.
    void copySelection();

protected:
    Workspace &workspace() const { return m_workspace; }
    /// Makes @p line the only selected one, or none if it is negative, without a call to lineChosen().
    void showCurrentLine(int line);
    /// The user has moved to @p line.
    virtual void lineChosen(int line) = 0;

    /// Where to scroll to show @p line among @p visibleCount others.
    virtual int selectTopLine(int line, int visibleCount) const { return line - visibleCount / 2; }

    void currentChanged(const QModelIndex &current, const QModelIndex &previous) override;
    void focusInEvent(QFocusEvent *event) override;
    void contextMenuEvent(QContextMenuEvent *event) override;
    void paintEvent(QPaintEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;

private:
    QString getKey(int column) const;
    void arrangeColumns();
    void copyMore();
    void appendCopiedLine(int line);

    Workspace &m_workspace;
    QVariantMap m_shownColumns; ///< Only those that the user has switched.
    QHash<QString, int> m_widths; ///< Only those that the user has dragged.
    bool m_isUpdating = false;
    QTimer m_copyTimer;
    std::vector<std::pair<int, int>> m_linesToCopy; ///< First and last of each range; the next is at the back.
    QString m_copied;
};

} // namespace driftscope
