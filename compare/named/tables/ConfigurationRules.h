// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"

namespace driftscope {

/// A difference that affects numerics is a finding; any other is a warning in its row.
const RuleSet &getConfigurationRules();

} // namespace driftscope
