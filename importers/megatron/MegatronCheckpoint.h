// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"

namespace driftscope {

inline constexpr std::string_view megatronRankPrefix = "mp_rank_";

/// Joins the model weights of every mp_rank_* directory in the source's tensor directory, under Megatron-Core's names
/// and with global layer and expert numbers. Throws Error if a shard is missing or corrupt.
Dump importMegatronCheckpoint(const DumpSource &source, const TaskContext &task);

} // namespace driftscope
