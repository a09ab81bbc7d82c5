// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/rows/RowTableView.h"

namespace driftscope {

class ActiveFilter;
class TableModel;

/// The report as a flat table. A click on a header sorts down, then up, then by execution order again.
class TablePane : public RowTableView
{
    Q_OBJECT

public:
    TablePane(Workspace &workspace, ActiveFilter &filter, QWidget *parent = nullptr);

    TableModel &rows() const { return *m_model; }

protected:
    void lineChosen(int line) override;
    void showEvent(QShowEvent *event) override;

private:
    void sortBy(int column);
    void showSelection(bool scrolls);

    TableModel *m_model;
    Qt::SortOrder m_order = Qt::DescendingOrder;
};

} // namespace driftscope
