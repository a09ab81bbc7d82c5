// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

#include <string>

namespace driftscope {

/// The options in msprobe's config.json that select what part of each tensor is recorded (`slice`, `request_id`) or add
/// calls (`custom_api`), as a JSON object. A dump does not record them. Throws Error.
std::string readInheritedDumpOptions(const std::string &file);

/// The config.json in the dump's root directory or in the two above it whose `dump_path` ends in the name of that root
/// directory. Empty if there is none.
std::string findCollectorConfig(const DumpSource &source);

} // namespace driftscope
