// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"

namespace driftscope {

/// The `rounding` and `exact` rule sets. Both run five stages: normalize, estimate, detect, classify and format.
const RuleSet &diagnosingRules();

} // namespace driftscope
