// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"

#include <QAbstractTableModel>
#include <QPalette>

namespace driftscope {

/// The inputs, parameters and outputs of one node, a line each.
class ValueList : public QAbstractTableModel
{
    Q_OBJECT

public:
    enum Section : std::uint8_t { NameSection, TargetSection, BenchSection, ErrorSection, SectionCount };

    using QAbstractTableModel::QAbstractTableModel;

    void show(ComparisonPtr comparison, AlignedNodeId pair, const QPalette &palette);
    bool shows(const ComparisonPtr &comparison, AlignedNodeId pair) const
    {
        return comparison == m_comparison && pair == m_pair;
    }
    AlignedValueId rowAt(const QModelIndex &index) const { return m_rows[static_cast<std::size_t>(index.row())]; }
    QModelIndex indexOf(AlignedValueId row) const;

    int rowCount(const QModelIndex &parent = {}) const override;
    int columnCount(const QModelIndex &parent = {}) const override;
    QVariant data(const QModelIndex &index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    QString getText(AlignedValueId row, int section) const;
    bool isStressed(AlignedValueId row, int section) const;

    ComparisonPtr m_comparison;
    AlignedNodeId m_pair;
    IdRange<AlignedValueId> m_rows;
    QPalette m_palette;
};

} // namespace driftscope
