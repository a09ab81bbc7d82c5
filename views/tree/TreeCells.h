// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"

#include <QCoreApplication>
#include <QVariant>

namespace driftscope {

/// What each cell of the aligned tree says about one pair.
class TreeCells
{
    Q_DECLARE_TR_FUNCTIONS(TreeCells)

public:
    enum Column { Target, Bench, Result, Error, Shape, DType, Pairing, Norm, Maximum, FullName, ColumnCount };

    explicit TreeCells(const Comparison &comparison);

    static QVariant header(Column column, int role);
    bool isShownByDefault(Column column) const;
    /// A line that @p hidesChildren shows the worst status inside it.
    QVariant data(AlignedNodeId pair, bool hidesChildren, Column column, int role) const;

private:
    QString text(AlignedNodeId pair, Column column) const;
    QString formatSuffix(AlignedNodeId pair, Column column) const;
    QString tooltip(AlignedNodeId pair) const;
    /// The tensor that stands for a node: its first output, or else its first input.
    AlignedValueId mainRow(AlignedNodeId pair) const;
    QString tensorText(AlignedNodeId pair, Column column) const;

    const Alignment &m_alignment;
    const Evaluation &m_evaluation;
};

} // namespace driftscope
