// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"

namespace driftscope {

/// For dumps that hold no values: each subtree that only one side has is a finding.
const RuleSet &structureRules();

} // namespace driftscope
