// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"

namespace driftscope {

/// For runs that batch their tokens differently, of which one has lost records or their order: excludes from the
/// diagnosis the differences that the missing passes could explain. Must precede the rule set.
void excludeValuesOfLostPasses(const Alignment &alignment, EvaluationBuilder &builder);

/// If a dump has lost its order, removes the findings that rest on the data flow or on a doubtful pairing by name.
/// Must follow the rule set.
void removeOrderDependentFindings(const Alignment &alignment, Evaluation &evaluation);

} // namespace driftscope
