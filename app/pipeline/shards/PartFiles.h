// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonPipeline.h"
#include "storage/schema/SavedReport.h"

namespace driftscope {

// Shards share nothing but a directory. Each writes its plan there first, and then one part for each of its dump pairs.

/// "part_step0_rank1.drift", for each dump pair. Every host gives a dump pair the same name.
std::vector<std::string> getPartNames(const std::vector<DumpPair> &dumpPairs);
/// Hosts that see different ranks get different names, even under the same shard number.
std::string getPlanName(const ShardRecord &record);
std::set<std::optional<int>> getRanks(const ShardRecord &record);

/// The readable plans in @p directory, newest first.
std::vector<SavedReport> readPlans(const std::string &directory, const TaskContext &task);

/// Changes with anything in the request that changes a result. Paths may differ between hosts and do not count.
std::string computeSettingsDigest(const ComparisonPipeline &pipeline);
/// Changes with the name, size or time of any file of @p sources. @p givenPaths are the target and the bench.
std::string computeDumpsDigest(const std::vector<DumpSource> &sources, const std::set<std::string> &givenPaths,
                               const TaskContext &task);

} // namespace driftscope
