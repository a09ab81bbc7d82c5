// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"

namespace driftscope {

/// The suspect and advice of msprobe's old advisor: the first row that does not reach its accuracy, if any does not.
std::optional<Finding> adviseAsClassic(const RuleInput &ruleInput, const EvaluationBuilder &builder);

} // namespace driftscope
