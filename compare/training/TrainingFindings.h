// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"

namespace driftscope {

/// Adds the findings that concern one training step as a whole: hyperparameters, gradient clipping, and frozen,
/// detached or untied parameters. Each replaces the rule set's findings that are its symptoms.
void addTrainingFindings(const RuleInput &ruleInput, EvaluationBuilder &builder);

} // namespace driftscope
