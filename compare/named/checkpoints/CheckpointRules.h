// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/RuleSet.h"

namespace driftscope {

/// Weights must be equal but for the rounding of a dtype conversion; saved activations may differ by accumulated
/// rounding. Tensors with one fault and one name pattern make one finding.
const RuleSet &getCheckpointRules();

} // namespace driftscope
