// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

#include <map>
#include <set>

namespace driftscope {

// A dump records only the local shard of a DTensor. Runs that distribute a tensor differently, such as FSDP2 and DDP,
// can compare only the whole tensor.

/// Whether the dumps differ in which ways they shard DTensors, so that their local shards do not correspond.
bool haveDifferentPlacements(const Dump &target, const Dump &bench);

/// The other ranks that hold shards of the DTensors of @p dump.
std::set<int> findShardRanks(const Dump &dump);

/// Only the calls of @p dump that have DTensors, without a tree.
Dump extractDTensorCalls(const Dump &dump);

/// @p dump with each sharded DTensor made whole from the calls of @p otherRanks. One that lacks a shard is left
/// without elements and statistics, with an error among the diagnostics; so, silently, is a partial sum.
Dump gatherDTensors(Dump dump, const std::map<int, DumpPtr> &otherRanks);

} // namespace driftscope
