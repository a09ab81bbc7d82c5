// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/generation/GenerationAnalysis.h"

namespace driftscope {

/// Sets the cause of each divergence. Under the rule sets that search for origins, adds a finding for each kind of
/// cause that the rule set has not reported, and states a tie in the headline.
void classifyDivergences(GenerationState &state, EvaluationBuilder &builder, const TaskContext &task);

} // namespace driftscope
