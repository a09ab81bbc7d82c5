// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"

namespace driftscope {

/// Sets the counts of recomputed calls in @p coverage, and its list of the target's calls that were not recomputed.
void countRecomputedCalls(const RuleInput &ruleInput, Coverage &coverage);

} // namespace driftscope
