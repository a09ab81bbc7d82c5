// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/JobTracker.h"
#include "views/filter/Filter.h"
#include "views/table/RowSort.h"

#include <QAbstractTableModel>

namespace driftscope {

/// The report's rows and columns, filtered, and sorted off the GUI thread.
class TableModel : public QAbstractTableModel
{
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    void show(FilteredPtr filtered);

    AlignedValueId rowAt(int line) const { return m_order ? (*m_order)[line] : AlignedValueId(line); }
    /// The line of @p row, or without one the first line of @p pair; -1 if it is filtered away.
    int getLine(AlignedNodeId pair, AlignedValueId row) const;
    /// Gives the filtered rows in their final order. Any thread may call it.
    std::function<RowOrder(const TaskContext &)>
    rowSource(std::function<void(const TaskContext &, RowOrder)> onFirstRows = {}) const;

    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    /// A negative column restores execution order.
    void sort(int column, Qt::SortOrder order) override;
    int sortColumn() const;

private:
    void arrange();
    void showOrder(std::shared_ptr<const RowOrder> order);
    QString text(AlignedValueId row, const Column &column, bool isExact) const;

    FilteredPtr m_filtered = std::make_shared<const Filtered>();
    std::vector<Column> m_columns;
    std::shared_ptr<const RowOrder> m_order; ///< Null for every row in execution order.
    std::string m_sortHeader;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
    JobTracker m_job{this};
};

} // namespace driftscope
