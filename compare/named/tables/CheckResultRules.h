// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"

namespace driftscope {

/// Adopts the statuses that one of msprobe's checks reported, with one finding for each operator and status.
const RuleSet &getCheckResultRules();

} // namespace driftscope
