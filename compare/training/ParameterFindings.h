// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"

namespace driftscope {

/// Reports parameters that receive a gradient on one side only, or that are tied on one side only.
void addParameterFindings(const RuleInput &ruleInput, EvaluationBuilder &builder);

} // namespace driftscope
