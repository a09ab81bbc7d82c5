// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/Importer.h"

namespace driftscope {

/// msprobe's dump.json and debug.json.
const Importer &getJsonImporter();

/// Takes the step and rank from the directories above @p file.
DumpSource makeJsonSource(const std::filesystem::path &file);

} // namespace driftscope
