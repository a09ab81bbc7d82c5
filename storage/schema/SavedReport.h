// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"
#include "model/Mapping.h"
#include "model/PostProcessing.h"
#include "model/Suppression.h"

#include <set>

namespace driftscope {

/// SQLite's application_id and user_version in a .drift file.
inline constexpr int driftApplicationId = 0x44524654;
inline constexpr int driftFormatVersion = 2;

struct PlannedPart
{
    std::string name; ///< Of the part's file.
    DumpPair dumpPair;
    bool isClaimed = false; ///< In the share of the shard that lists it.
};

/// What lets the files that shards write be resumed and merged.
struct ShardRecord
{
    int index = 0;
    int count = 1;
    std::string settingsDigest;
    std::string dumpsDigest; ///< In a part: of the names, sizes and times of the files that it was made from.
    std::vector<PlannedPart> plan; ///< In a shard's plan: every dump pair that its host can see.
    std::vector<DumpSource> sources; ///< In a part: the dumps that dumpsDigest covers.
};

/// A saved comparison, without the tables of its dump pairs.
struct SavedReport
{
    std::string target;
    std::string bench;
    std::string baseline;
    std::optional<RuleSetKind> rules;
    Mapping mapping;
    PostProcessing postProcessing;
    Suppressions suppressions;
    std::set<std::string> version1SuppressedKeys; ///< Version 1 stored no accepted errors.
    Diagnostics planning;
    bool hasMissingParts = false;
    ComparisonReport result;
    std::optional<ShardRecord> shard;
};

} // namespace driftscope
