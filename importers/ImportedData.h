// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"
#include "model/ReportedResult.h"
#include "model/TimeSeries.h"

#include <variant>

namespace driftscope {

/// What a training monitor recorded on one rank.
struct MonitorOutput
{
    Dump catalog; ///< A node with one value for each tensor, named "<metric>/<tensor>". It holds no statistics.
    TimeSeriesTable series;
    /// TrainerMonitorV2 records the optimizer's state after a step's update, and TrainerMon before it.
    bool hasStateAfterUpdate = false;
};

/// A comparison that another tool made.
struct OfflineResult
{
    Dump target; ///< A node for each operator and a value for each row.
    ReportedResultTable results;
};

/// What an importer produces.
using ImportedData = std::variant<Dump, MonitorOutput, OfflineResult>;

} // namespace driftscope
