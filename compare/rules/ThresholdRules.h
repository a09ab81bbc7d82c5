// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"

namespace driftscope {

/// The thresholds of msprobe's current release.
const RuleSet &getMsprobeRules();
/// The red and yellow rules, accuracy check and advisor of msprobe 1.x to 8.x.
const RuleSet &getMsprobeClassicRules();

} // namespace driftscope
