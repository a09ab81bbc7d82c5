// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/generation/GenerationAnalysis.h"

namespace driftscope {

/// Sets the steps of the generation, in aligned node ids.
void alignSteps(GenerationState &state);

/// Pairs the sequences of the two runs, and sets their tokens, logit errors and first divergent tokens.
void compareSequences(GenerationState &state, const TaskContext &task);

/// Whether the sequence of @p result agrees as far as both runs generate it, and is longer in one of them.
bool endsEarlyInOneRun(const GeneratedSequence &result);

/// Whether both runs selected the same token @p tokenIndex, although their next steps read different ones.
bool isChangedAfterSelection(const SequencePair &sequences, std::size_t tokenIndex);

} // namespace driftscope
