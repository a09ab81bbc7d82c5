// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"

namespace driftscope {

/// Turns RuleInput::timeSeries into statuses and findings.
const RuleSet &getTrendRules();

} // namespace driftscope
