// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/generation/GenerationAnalysis.h"

namespace driftscope {

/// Reports the first real-valued argument that changes after a divergent token in one run and never in the other.
void checkConstantArguments(const GenerationState &state, EvaluationBuilder &builder);

} // namespace driftscope
