// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/DebugArtifacts.h"

#include <string>

namespace driftscope {

// The writers of exporters/DebugArtifacts.h, with what they need from the importers and the operator registry.

/// Keeps the options of @p originalConfig, or if that is empty of the config.json beside the target's dump.
void writeNextDumpConfig(const Comparison &comparison, const Finding &finding, const std::string &file,
                         const std::string &originalConfig = {}, RunSide side = RunSide::Target);

void writeNextReplayScript(const Comparison &comparison, const Finding &finding, const std::string &file);

} // namespace driftscope
