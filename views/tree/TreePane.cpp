// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/tree/TreePane.h"

#include "views/Workspace.h"
#include "views/filter/ActiveFilter.h"
#include "views/rows/Roles.h"
#include "views/rows/RowDelegate.h"
#include "views/tree/TreeModel.h"

#include <QKeyEvent>

namespace driftscope {

TreePane::TreePane(Workspace &workspace, ActiveFilter &filter, QWidget *parent)
    : RowTableView(workspace, QStringLiteral("tree"), parent)
    , m_model(new TreeModel(this))
{
    setAccessibleName(tr("Module tree"));
    setModel(m_model);
    const auto showResult = [this, &filter] {
        m_model->show(filter.result());
        showSelection();
        if (!currentIndex().isValid())
            scrollToTop();
    };
    connect(&filter, &ActiveFilter::resultChanged, this, showResult);
    connect(&workspace, &Workspace::selectionChanged, this, &TreePane::showSelection);
    connect(&workspace, &Workspace::runResultChanged, this, [this, &workspace] {
        m_model->setVocabulary(workspace.runResult() ? workspace.runResult()->vocabulary : nullptr);
    });
    m_model->setVocabulary(workspace.runResult() ? workspace.runResult()->vocabulary : nullptr);
    showResult();
}

void TreePane::showSelection()
{
    showCurrentLine(m_model->reveal(workspace().selectedPair()));
}

std::optional<std::pair<AlignedNodeId, AlignedNodeId>> TreePane::selectedCouple() const
{
    std::vector<AlignedNodeId> pairs;
    for (const QItemSelectionRange &range : selectionModel()->selection()) {
        for (int line = range.top(); line <= range.bottom() && pairs.size() <= 2; ++line)
            pairs.push_back(m_model->getPairAt(line));
    }
    return pairs.size() == 2 && pairs[0] && pairs[1] ? std::optional(std::pair(pairs[0], pairs[1])) : std::nullopt;
}

void TreePane::setAllExpanded(bool isExpanded)
{
    m_model->setAllExpanded(isExpanded);
    showCurrentLine(m_model->getLine(workspace().selectedPair()));
}

void TreePane::lineChosen(int line)
{
    if (m_model->getPairAt(line) && m_model->getPairAt(line) != workspace().selectedPair())
        workspace().select(m_model->getPairAt(line));
}

int TreePane::selectTopLine(int line, int visibleCount) const
{
    // A call's own name says little, so as many of the modules around it as fit come into view too.
    const auto computeDepth = [this](int index) { return m_model->index(index, 0).data(DepthRole).toInt(); };
    int top = RowTableView::selectTopLine(line, visibleCount);
    for (int above = line, depth = computeDepth(line); above >= std::max(0, line + 4 - visibleCount); --above) {
        if (computeDepth(above) < depth) {
            depth = computeDepth(above);
            top = std::min(top, above);
        }
    }
    return top;
}

void TreePane::selectLine(int line)
{
    showCurrentLine(line);
    lineChosen(line);
}

void TreePane::contextMenuEvent(QContextMenuEvent *event)
{
    if (currentIndex().isValid() && m_model->getPairAt(currentIndex().row()))
        RowTableView::contextMenuEvent(event);
}

void TreePane::toggle(int line)
{
    const bool isExpanded = m_model->index(line, 0).data(IsExpandedRole).toBool();
    const bool hidesSelection = isExpanded && currentIndex().row() > line && [&] {
        int above = currentIndex().row();
        while (above > line)
            above = m_model->findParentLine(above);
        return above == line;
    }();
    if (hidesSelection)
        selectLine(line);
    m_model->setExpanded(line, !isExpanded);
}

void TreePane::keyPressEvent(QKeyEvent *event)
{
    const int key = event->key();
    const bool isTreeKey
        = key == Qt::Key_Left || key == Qt::Key_Right || key == Qt::Key_Asterisk || key == Qt::Key_Return;
    if (!isTreeKey || !currentIndex().isValid())
        return RowTableView::keyPressEvent(event);

    const int line = currentIndex().row();
    const QVariant isExpanded = currentIndex().data(IsExpandedRole);
    if (key == Qt::Key_Asterisk) {
        m_model->setExpanded(line, true, true);
    } else if (key == Qt::Key_Right && isExpanded.toBool()) {
        selectLine(line + 1);
    } else if (key != Qt::Key_Left || isExpanded.toBool()) {
        toggle(line);
    } else if (const int parentLine = m_model->findParentLine(line); parentLine >= 0) {
        selectLine(parentLine);
    }
}

void TreePane::mousePressEvent(QMouseEvent *event)
{
    const QModelIndex index = indexAt(event->pos());
    if (event->button() == Qt::LeftButton && index.column() == 0 && index.data(IsExpandedRole).isValid()
        && RowDelegate::expanderRect(visualRect(index), index.data(DepthRole).toInt()).contains(event->pos()))
        toggle(index.row());
    else
        RowTableView::mousePressEvent(event);
}

void TreePane::mouseDoubleClickEvent(QMouseEvent *event)
{
    if (const QModelIndex index = indexAt(event->pos()); index.isValid() && event->button() == Qt::LeftButton)
        toggle(index.row());
}

} // namespace driftscope
