// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"
#include "views/rows/RowTableView.h"

namespace driftscope {

class ActiveFilter;
class TreeModel;

/// Both runs as one aligned module tree.
class TreePane : public RowTableView
{
    Q_OBJECT

public:
    TreePane(Workspace &workspace, ActiveFilter &filter, QWidget *parent = nullptr);

    TreeModel &lines() const { return *m_model; }
    /// The selected pairs if there are just two, for dump pair by hand.
    std::optional<std::pair<AlignedNodeId, AlignedNodeId>> selectedCouple() const;
    void setAllExpanded(bool isExpanded);

protected:
    void lineChosen(int line) override;
    int selectTopLine(int line, int visibleCount) const override;
    void contextMenuEvent(QContextMenuEvent *event) override;
    void keyPressEvent(QKeyEvent *event) override;
    void mousePressEvent(QMouseEvent *event) override;
    void mouseDoubleClickEvent(QMouseEvent *event) override;

private:
    void showSelection();
    /// The line of a generation step becomes current, and leaves the selected node as it is.
    void selectLine(int line);
    void toggle(int line);

    TreeModel *m_model;
};

} // namespace driftscope
