// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"

#include <QPoint>
#include <QStringList>

namespace driftscope {

class Workspace;

/// The dump pairs of a run, arranged with a column for each step and a row for each rank or group of merged ranks.
struct RunGrid
{
    RunGrid() = default;
    explicit RunGrid(ComparisonReportPtr concluded);

    std::optional<std::size_t> getDumpPairIndexAt(QPoint cell) const
    {
        return dumpPairs[cell.y() * steps.size() + cell.x()];
    }
    std::optional<std::size_t> getOpenDumpPairIndex(const Workspace &workspace) const;
    /// "Step 1, rank 0".
    QString getLocation(QPoint cell) const;

    ComparisonReportPtr result;
    QStringList steps;
    QStringList ranks;
    std::vector<QPoint> cells; ///< By dump pair.
    std::vector<std::optional<std::size_t>> dumpPairs; ///< Row by row.
};

} // namespace driftscope
