// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/generation/GenerationAnalysis.h"

namespace driftscope {

/// Positions do not depend on which tokens were generated, so they stay comparable after a divergence. Adds a finding
/// if an integer input that one run increments in every step starts to differ in the other after that divergence.
void checkPositionCounters(const GenerationState &state, EvaluationBuilder &builder);

} // namespace driftscope
