// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"
#include "model/TimeSeries.h"

#include <optional>

namespace driftscope::trends {

/// The first step in which all gradients are the bench's times one power of two.
struct LossScaleDifference
{
    std::int32_t step = 0;
    double factor = 1;
    /// Whether reduced gradients without the factor, or the optimizer's state, show what the optimizer received.
    /// Otherwise the factor can also be a sum in place of a mean.
    bool isUpdateCompared = false;
};

/// Whether the run has float16 tensors, and so probably scales its loss.
bool mayScaleLoss(const Dump &catalog);

/// If the runs have different loss scales, replaces @p series with copies in which the larger side's gradients are
/// divided by the ratio of the scales, step by step.
std::optional<LossScaleDifference> equalizeLossScales(const Alignment &alignment, TimeSeriesPair &series);

} // namespace driftscope::trends
