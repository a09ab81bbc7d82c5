// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"
#include "model/Suppression.h"

namespace driftscope {

/// Whether part of a dump, or a tensor file, could not be read.
bool hasLostData(const RuleInput &ruleInput);

/// Applies @p suppressions and sets coverage, verdict, headline and sensitivity, once statuses and findings are final.
/// Adds a finding of kind Outcome if an outcome disagrees and no finding accounts for that. A headline that the rule
/// set has already written is kept for a match. May be called again with other suppressions.
void computeVerdict(const RuleInput &ruleInput, const Suppressions &suppressions, Evaluation &evaluation);

} // namespace driftscope
