// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "importers/ImportedData.h"

namespace driftscope {

/// Reads @p source with the importer that detected it. Recoverable corruption becomes diagnostics; throws Error if
/// nothing is readable.
ImportedData importSource(const DumpSource &source, const TaskContext &task = {});

/// importSource() for a call trace or named tensors. Throws Error for a monitor's output or an offline result.
Dump importDump(const DumpSource &source, const TaskContext &task = {});

/// A quick look at the first records of a dump: their names and values, in the order of the file, without a tree.
Dump importFirstRecords(const DumpSource &source, const TaskContext &task = {});

} // namespace driftscope
