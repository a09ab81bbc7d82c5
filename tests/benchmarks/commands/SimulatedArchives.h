// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>

/// Inputs other than dumps. Each function writes one side into `root`. The target has one difference.
namespace driftscope::bench {

/// model.safetensors, with @p tensorCount weights of 256 KB.
void writeCheckpoint(const std::string &root, int tensorCount, bool isTarget);

/// config.zip as `msprobe config_check -d` writes it, with the statistics of @p weightCount weights.
void writeConfiguration(const std::string &root, int weightCount, bool isTarget);

} // namespace driftscope::bench
