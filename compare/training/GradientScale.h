// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"

namespace driftscope {

/// Detects a run that accumulates the gradients of unscaled losses and may divide them afterwards, so that its loss
/// and all its gradients are one multiple of the other run's. Excludes those values from the diagnosis, which then
/// compares the gradients where the optimizer reads them. If the dumps do not show that, an error diagnostic rules out
/// a match. Changes nothing if the factor reaches the optimizer. Must precede the rule set.
void excludeGradientScale(const Alignment &alignment, EvaluationBuilder &builder);

} // namespace driftscope
