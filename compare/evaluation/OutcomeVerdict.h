// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"
#include "model/Evaluation.h"
#include "model/Suppression.h"

namespace driftscope {

struct Recomputation;

/// Adds a finding of kind Outcome, with the range of nodes in which the error grows, if an outcome disagrees and only
/// suppressed findings exist that are too small to account for it.
void addOutcomeFinding(const Alignment &alignment, const Suppressions &suppressions, Evaluation &evaluation);

/// Sets Evaluation::detectionLimit from the tolerances of the compared calls, and words it as Evaluation::sensitivity.
/// A call that @p recomputation, which may be null, has checked counts with the bound of its local error.
void computeSensitivity(const Alignment &alignment, const Recomputation *recomputation, Evaluation &evaluation);

} // namespace driftscope
