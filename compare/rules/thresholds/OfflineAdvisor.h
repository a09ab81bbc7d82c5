// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"

namespace driftscope {

/// Evaluates an offline-inference result by the three checks of msprobe's advisor: float16 overflow, inconsistent
/// input, and consistency from the first operator to the last.
const RuleSet &getOfflineAdvisor();

} // namespace driftscope
