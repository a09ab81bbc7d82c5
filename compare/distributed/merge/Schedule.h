// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// Where a node of one pipeline stage would have run in a model that is all on one rank.
struct SchedulePosition
{
    int microBatch = 0;
    bool isBackward = false;
    int virtualStage = 0; ///< Chunk 0 of every stage, then chunk 1 of every stage.

    /// Backward passes run through the stages in reverse.
    auto order() const { return std::tuple(microBatch, isBackward, isBackward ? -virtualStage : virtualStage); }
};

struct StageSchedule
{
    bool hasChunks = false; ///< Module paths start with the index into the rank's list of models.
    Table<NodeId, SchedulePosition> passes;
};

/// Undoes the interleaving of micro-batches and chunks in the dump of stage number @p stage.
StageSchedule readSchedule(const Dump &dump, int stage, int stageCount);

/// The number that a path segment is, if it is one.
std::optional<int> segmentNumber(std::string_view segment);

} // namespace driftscope
