// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/table/TablePane.h"

#include "views/Workspace.h"
#include "views/filter/ActiveFilter.h"
#include "views/table/TableModel.h"

#include <QHeaderView>
#include <QScrollBar>

namespace driftscope {

TablePane::TablePane(Workspace &workspace, ActiveFilter &filter, QWidget *parent)
    : RowTableView(workspace, QStringLiteral("table"), parent)
    , m_model(new TableModel(this))
{
    setAccessibleName(tr("Table of values"));
    setTextElideMode(Qt::ElideMiddle);
    setModel(m_model);
    QHeaderView *header = horizontalHeader();
    // A table view would select the whole column.
    disconnect(header, &QHeaderView::sectionPressed, this, nullptr);
    disconnect(header, &QHeaderView::sectionEntered, this, nullptr);
    header->setSortIndicatorShown(true);
    connect(header, &QHeaderView::sectionClicked, this, &TablePane::sortBy);

    const auto showResult = [this, &filter, header] {
        m_model->show(filter.result());
        header->setSortIndicator(m_model->sortColumn(), m_order);
        showSelection(true);
        if (!currentIndex().isValid())
            scrollToTop();
    };
    connect(&filter, &ActiveFilter::resultChanged, this, showResult);
    connect(&workspace, &Workspace::selectionChanged, this, [this] { showSelection(true); });
    connect(m_model, &QAbstractItemModel::dataChanged, this, [this] { showSelection(false); });
    showResult();
}

void TablePane::sortBy(int column)
{
    const bool isRepeated = column == m_model->sortColumn();
    if (isRepeated && m_order == Qt::AscendingOrder)
        column = -1;
    m_order = isRepeated ? Qt::AscendingOrder : Qt::DescendingOrder;
    m_model->sort(column, m_order);
    horizontalHeader()->setSortIndicator(column, m_order);
    column < 0 ? showSelection(true) : scrollToTop();
}

void TablePane::showSelection(bool scrolls)
{
    if (!isVisible())
        return;
    const int position = verticalScrollBar()->value();
    showCurrentLine(m_model->getLine(workspace().selectedPair(), workspace().selectedRow()));
    if (!scrolls)
        verticalScrollBar()->setValue(position);
}

void TablePane::showEvent(QShowEvent *event)
{
    RowTableView::showEvent(event);
    showSelection(true);
}

void TablePane::lineChosen(int line)
{
    const AlignedValueId row = m_model->rowAt(line);
    workspace().select(workspace().comparison()->alignment->rows[row].pair, row);
}

} // namespace driftscope
