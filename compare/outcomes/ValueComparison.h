// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/outcomes/OutcomeInput.h"
#include "model/Outcome.h"

namespace driftscope {

/// Compares the target's value in @p targetRow with the bench's in @p benchRow, by elements if both have them. Either
/// row may be none. Leaves the tolerance and the agreement unset.
Outcome compareValues(const OutcomeInput &input, OutcomeKind kind, AlignedValueId targetRow, AlignedValueId benchRow);

/// The relative error between the same two values by the evidence already measured; NaN if there is none.
double computeRelativeError(const OutcomeInput &input, AlignedValueId targetRow, AlignedValueId benchRow);

/// |first - second| / max(|first|, |second|); 0 if they are equal.
double computeRelativeDifference(double first, double second);

} // namespace driftscope
