// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/inspect/TensorSlice2D.h"
#include "views/inspector/TensorMetadata.h"

#include <QAbstractTableModel>

namespace driftscope {

/// A plane's elements, of which only a window is in memory. Each cell has the target above the bench.
class ValueGridModel : public QAbstractTableModel
{
    Q_OBJECT

public:
    using QAbstractTableModel::QAbstractTableModel;

    /// A view keeps something for every row and column, so of a long axis only the part around @p row and
    /// @p column is listed. Returns the cell of that element.
    QModelIndex showPlane(const TensorMetadata &facts, const TensorSlice2D &plane, std::int64_t row,
                          std::int64_t column);
    void clear();
    void setWindow(ElementWindow window);
    /// @p worstBadness is the finite badness that gets the strongest tint.
    void setTint(const QPalette &palette, double worstBadness);

    std::int64_t firstRow() const { return m_listed.firstRow; }
    std::int64_t firstColumn() const { return m_listed.firstColumn; }
    const ElementPair *getElementAt(const QModelIndex &index) const;

    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    void announceChange();

    TensorMetadata m_facts;
    ElementWindow m_listed; ///< Without elements.
    ElementWindow m_window;
    QPalette m_palette;
    double m_worstBadness = 0;
};

} // namespace driftscope
