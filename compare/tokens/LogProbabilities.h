// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/tokens/RepeatedPasses.h"

#include <vector>

namespace driftscope::batching {

/// The tokens of @p plan with the log-probabilities that each run's logits give to the next token. They stay NaN where
/// a run has no readable logits.
std::vector<AlignedToken> computeLogProbabilities(const Alignment &alignment, const SegmentPlan &plan,
                                                  const SegmentIndex &index, const TensorSource &tensors,
                                                  const TaskContext &task);

} // namespace driftscope::batching
