// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"
#include "model/Suppression.h"

namespace driftscope {

/// `exact` for checksum dumps, `msprobe` for its own offline results, otherwise `rounding`.
RuleSetKind selectDefaultRules(const Comparison &comparison);

/// False if evaluateRules() discards @p baseline because it contains a fault.
bool isBaselineAccepted(RuleSetKind rules, const Comparison &baseline);

/// Findings that @p suppressions apply to are listed last and do not make the verdict "diverged".
Evaluation evaluateRules(RuleSetKind rules, const RuleInput &ruleInput, const Suppressions &suppressions = {},
                         const TaskContext &task = {});

} // namespace driftscope
