// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/generation/GenerationAnalysis.h"

namespace driftscope {

/// Sets GenerationStep::followsDivergence. Under the rule sets that search for origins, marks the differences of those
/// steps as inherited, hides them from the search, and removes their outcomes. It does the same for the calls
/// after a sequence that ends in one run only.
void markDivergedSteps(GenerationState &state, EvaluationBuilder &builder, const TaskContext &task);

/// Whether the token ids that the prefill of target loop @p loopIndex reads differ between the runs.
bool hasDifferentPrompt(const GenerationState &state, const EvaluationBuilder &builder, std::size_t loopIndex);

} // namespace driftscope
