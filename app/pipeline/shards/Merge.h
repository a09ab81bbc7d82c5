// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonPipeline.h"

namespace driftscope {

/// The run that the shards of the newest job in @p directory compared between them. A part or a shard that is missing
/// is named, and makes the verdict inconclusive. Throws Error if no shard wrote there.
ComparisonPipeline mergeParts(const std::string &directory, const TaskContext &task = {});

} // namespace driftscope
