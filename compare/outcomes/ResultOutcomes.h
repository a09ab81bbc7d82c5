// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/outcomes/OutcomeInput.h"
#include "compare/outcomes/OutcomeRanges.h"
#include "model/Outcome.h"

#include <vector>

namespace driftscope {

/// Matches the losses and outputs of the two runs by role and compares them. Losses come first.
std::vector<Outcome> compareResults(const OutcomeInput &input, const OutcomeRanges &ranges);

} // namespace driftscope
