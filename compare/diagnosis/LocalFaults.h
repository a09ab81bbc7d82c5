// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"

#include <vector>

namespace driftscope {

/// One finding for each cause among the calls that disagree with their float64 reference, on either side. They come
/// in execution order, except that reduced-precision modes come last. Flags the faulty rows as origins, and
/// adds a note on the gradient kernels that could not be recomputed.
std::vector<Finding> findLocalFaults(const RuleInput &ruleInput, EvaluationBuilder &builder);

} // namespace driftscope
