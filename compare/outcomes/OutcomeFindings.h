// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Outcome.h"

#include <span>

namespace driftscope {

/// The first disagreeing outcome whose error the suppressed findings in @p causes do not account for; null if none.
const Outcome *findUnexplainedOutcome(const OutcomeTable &table, std::span<const Finding *const> causes);

/// A finding of kind Outcome, without its step, rank and source lines.
Finding describeDisagreement(const Outcome &outcome, DType precision);

/// Why an outcome whose agreement is Unknown could not be compared, and which dump would settle it.
TranslatableMessage describeUncomparedOutcome(const Outcome &outcome);

/// The reason for an inconclusive verdict if OutcomeTable::hasUncomparedOptimizer is set.
TranslatableMessage describeUncomparedOptimizer();

} // namespace driftscope
