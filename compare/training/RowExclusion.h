// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"

namespace driftscope {

/// Hides the difference in @p row from the rule set and from the coverage, and shows @p reason in its place.
inline void markAsNotCompared(EvaluationBuilder &builder, AlignedValueId row, const TranslatableMessage &reason)
{
    builder.excludeDifference(row);
    builder.evaluation().rows[row] = {};
    builder.flag(row, Status::NotCompared, reason);
}

} // namespace driftscope
