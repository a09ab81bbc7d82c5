// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/Workspace.h"

namespace driftscope {

void Workspace::setComparison(ComparisonPtr comparison, std::shared_ptr<const TensorSource> tensors,
                              std::size_t dumpPairIndex)
{
    const bool isSameAlignment = m_comparison && comparison && m_comparison->alignment == comparison->alignment;
    // Models still point into the old comparison until they have heard of the new one.
    const ComparisonPtr previous = std::exchange(m_comparison, std::move(comparison));
    m_tensors = std::move(tensors);
    m_dumpPairIndex = dumpPairIndex;
    if (!isSameAlignment) {
        m_selectedPair = {};
        m_selectedRow = {};
    }
    Q_EMIT comparisonChanged(isSameAlignment);
    Q_EMIT selectionChanged();
}

void Workspace::setRunResult(ComparisonReportPtr result)
{
    m_runResult = std::move(result);
    Q_EMIT runResultChanged();
}

void Workspace::select(AlignedNodeId pair, AlignedValueId row)
{
    if (pair == m_selectedPair && row == m_selectedRow)
        return;
    m_selectedPair = pair;
    m_selectedRow = row;
    Q_EMIT selectionChanged();
}

} // namespace driftscope
