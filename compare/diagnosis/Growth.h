// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"

namespace driftscope {

/// Follows the largest input back from the bad value in @p overflow. If values grew a hundredfold on that path,
/// names the first call of the operator that contributed most.
std::optional<Finding> findGrowthBefore(const Alignment &alignment, const EvaluationBuilder &builder,
                                        AlignedValueId overflow);

/// The first NaN or Inf of the target, without reference to a bench.
Finding describeFirstOverflow(const Alignment &alignment, const EvaluationBuilder &builder);

/// msprobe's hundredfold rule: mentions the calls whose finite output dwarfs their inputs.
std::optional<Diagnostic> noteSuddenGrowth(const Alignment &alignment, const DataFlow &flow);

} // namespace driftscope
