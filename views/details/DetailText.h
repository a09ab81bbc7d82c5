// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/columns/Columns.h"

#include <QCoreApplication>
#include <QPalette>

namespace driftscope {

/// The detail pane's rich text. Everything from a dump is escaped. Links read "row:<index>".
class DetailText
{
    Q_DECLARE_TR_FUNCTIONS(driftscope::DetailText)

public:
    DetailText(const Comparison &comparison, const QPalette &palette);

    /// Names, status and why, and how the pair was made.
    QString ofNode(AlignedNodeId pair) const;
    /// Notes, both sides and the metrics.
    QString ofRow(AlignedValueId row) const;

private:
    QString getNames(AlignedNodeId pair) const;
    QString selectReason(AlignedNodeId pair) const;
    QString describeRecomputation(AlignedNodeId pair) const;
    QString getFacts(AlignedNodeId pair) const;
    QString notesOn(AlignedValueId row) const;
    QString getSides(AlignedValueId row) const;
    QString computeMetrics(AlignedValueId row) const;

    const Comparison &m_comparison;
    const Alignment &m_alignment;
    const Evaluation &m_evaluation;
    const QPalette &m_palette;
};

} // namespace driftscope
