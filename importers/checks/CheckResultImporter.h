// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"
#include "importers/tensors/FileBytes.h"

namespace driftscope {

/// The CSV files of msprobe's pre-check, free benchmark and online dispatch.
const Importer &getCheckResultImporter();

/// Each row becomes a node whose value is its status (pass, warning, error or skip), with its other cells as
/// attributes. Throws Error.
Dump importCheckResults(const DumpSource &source, const FileBytes &file, const TaskContext &task);

} // namespace driftscope
