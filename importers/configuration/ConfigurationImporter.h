// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"
#include "importers/tensors/FileBytes.h"

namespace driftscope {

/// The zip archive in which msprobe's config_check records a run's environment, packages and hyperparameters.
const Importer &getConfigurationImporter();

/// Reads the archive @p file. Whatever EnvironmentFilter withholds never enters the dump. Throws Error.
Dump importConfiguration(const DumpSource &source, const FileBytes &file, const TaskContext &task);

} // namespace driftscope
