// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"

namespace driftscope {

/// Evaluates a run that has no bench: only NaN, Inf and the growth that leads to them can be found.
const RuleSet &singleRunRules();

} // namespace driftscope
