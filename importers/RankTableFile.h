// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/RankTableRequest.h"

namespace driftscope {

/// Reads the YAML of msprobe's merge_result, with its lists `api` and `compare_index`. Throws Error.
RankTableRequest readRankTableFile(const std::string &file);

} // namespace driftscope
