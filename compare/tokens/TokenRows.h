// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/tokens/RepeatedPasses.h"

namespace driftscope::batching {

/// Sets the TokenScope of each paired row of @p alignment, whose dumps are results of repeatPasses(). With tensors, a
/// row with a token axis gets the tokens that both calls have. Without, the last pass's row gets the concatenation of
/// all passes, if @p plan allows it.
void restrictRowsToCommonTokens(Alignment &alignment, const SegmentPlan &plan, const SegmentIndex &index,
                                const TensorSource &tensors, const TaskContext &task);

} // namespace driftscope::batching
