// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"

namespace driftscope {

struct RecordFile
{
    /// The header, the values, and one node for each record, in the file's order. The nodes have only what a record
    /// says: name, values and flags.
    Dump dump;
    bool namesFramework = false; ///< The header does so since msprobe 1.2.1.
};

enum class RecordExtent : std::uint8_t { All, FirstWindow };

/// Reads dump.json or debug.json.
RecordFile readRecordFile(const DumpSource &source, const TaskContext &task, RecordExtent extent = RecordExtent::All);

} // namespace driftscope
