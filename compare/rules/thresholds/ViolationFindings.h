// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"
#include "compare/rules/thresholds/Threshold.h"

#include <span>

namespace driftscope {

/// Groups the breaches of nodes by rule and operator, and appends a finding for each group: errors before warnings,
/// and then in execution order.
void addViolationFindings(const RuleInput &ruleInput, EvaluationBuilder &builder,
                          std::span<const ThresholdViolation> violations);

} // namespace driftscope
