// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"
#include "model/ComparisonReport.h"
#include "model/TensorSource.h"

#include <QObject>

namespace driftscope {

/// What every pane shows, and the one selection that they share. Lives on the GUI thread.
class Workspace : public QObject
{
    Q_OBJECT

public:
    using QObject::QObject;

    /// Null while nothing is open.
    const ComparisonPtr &comparison() const { return m_comparison; }
    /// Null until every step and rank has been compared.
    const ComparisonReportPtr &runResult() const { return m_runResult; }
    /// Null when the dumps are out of reach.
    const std::shared_ptr<const TensorSource> &tensors() const { return m_tensors; }
    /// Which of the run's dump pairs the comparison is.
    std::size_t dumpPairIndex() const { return m_dumpPairIndex; }
    AlignedNodeId selectedPair() const { return m_selectedPair; }
    /// A row of the selected pair, or none.
    AlignedValueId selectedRow() const { return m_selectedRow; }

    /// Keeps the selection if the alignment is the same, and clears it otherwise.
    void setComparison(ComparisonPtr comparison, std::shared_ptr<const TensorSource> tensors,
                       std::size_t dumpPairIndex = 0);
    void setRunResult(ComparisonReportPtr result);
    void select(AlignedNodeId pair, AlignedValueId row = {});

Q_SIGNALS:
    /// Ids from the previous comparison are still valid if @p isSameAlignment.
    void comparisonChanged(bool isSameAlignment);
    void runResultChanged();
    void selectionChanged();
    /// A pane asks the window to open another step and rank, and to select the target node so named, if any.
    void dumpPairRequested(std::size_t dumpPairIndex, const QString &node);
    /// A pane asks the window for the shared context menu of the selected node.
    void nodeMenuRequested(const QPoint &globalPosition);

private:
    ComparisonPtr m_comparison;
    ComparisonReportPtr m_runResult;
    std::shared_ptr<const TensorSource> m_tensors;
    std::size_t m_dumpPairIndex = 0;
    AlignedNodeId m_selectedPair;
    AlignedValueId m_selectedRow;
};

} // namespace driftscope
