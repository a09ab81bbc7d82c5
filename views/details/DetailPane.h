// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"

#include <QScrollArea>

class QLabel;
class QTextBrowser;
class QToolButton;
class QTreeView;

namespace driftscope {

class ValueList;
class Workspace;

/// The selected node: what was made of it, its values, and one of them in full.
class DetailPane : public QScrollArea
{
    Q_OBJECT

public:
    explicit DetailPane(Workspace &workspace, QWidget *parent = nullptr);

    QSize sizeHint() const override { return {420, 480}; }

Q_SIGNALS:
    /// The user wants the selected tensor in the inspector.
    void inspectRequested();

protected:
    void changeEvent(QEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;

private:
    QTextBrowser *addText(const QString &name);
    void setUpValues();
    void showNode();
    void fitValueList();
    void showRow();
    void inspect();

    Workspace &m_workspace;
    QLabel *m_placeholder;
    QWidget *m_content;
    QLabel *m_icon;
    QTextBrowser *m_title;
    QLabel *m_status;
    QTextBrowser *m_nodeText;
    ValueList *m_values;
    QTreeView *m_valueView;
    QTextBrowser *m_rowTitle;
    QToolButton *m_inspect;
    QTextBrowser *m_rowText;
    AlignedValueId m_row; ///< The selected row, or else the one that shows the node best.
    bool m_isFollowing = false; ///< The list is being moved to the workspace's selection.
};

} // namespace driftscope
