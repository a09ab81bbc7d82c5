// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"

namespace driftscope {

/// Compares the gradient clipping and the optimizer step of the two runs by their settings, whichever calls
/// implement them. Sets OutcomeTable::hasUncomparedOptimizer.
void addUpdateFindings(const Alignment &alignment, EvaluationBuilder &builder);

} // namespace driftscope
