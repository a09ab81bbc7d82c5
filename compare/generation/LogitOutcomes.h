// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/generation/GenerationAnalysis.h"

#include <cstdint>
#include <span>

namespace driftscope {

/// The largest relative error of fault-free logits.
double getLogitTolerance(const OutcomeTable &outcomes);

/// Makes the logits of each step an outcome in a dump without modules, unless @p isExcluded marks their call. Where
/// only one run keeps the logits of every prompt position, compares those of the last.
void addLogitOutcomes(const GenerationState &state, const EvaluationBuilder &builder,
                      const Table<AlignedNodeId, std::uint8_t> &isExcluded, OutcomeTable &table,
                      const TaskContext &task);

/// Adds an outcome for each of @p scoreRows that disagrees, so that a logits processor can be an origin.
void addScoreOutcomes(const GenerationState &state, const EvaluationBuilder &builder,
                      std::span<const AlignedValueId> scoreRows, OutcomeTable &table, const TaskContext &task);

} // namespace driftscope
