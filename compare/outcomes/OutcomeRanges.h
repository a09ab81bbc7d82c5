// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/DType.h"

#include <string_view>

namespace driftscope {

/// The largest relative errors of fault-free runs: one line of resources/outcome-ranges.txt.
struct OutcomeRanges
{
    double loss = 0;
    double output = 0;
    double gradientNorm = 0;
    double medianGradient = 0;
    double weights = 0;
    double updateGain = 0;
    double updateError = 0;
};

/// resources/outcome-ranges.txt, as compiled into the program.
std::string_view getOutcomeRangesText();

/// @p isTrained selects the ranges for steps that follow an optimizer step.
const OutcomeRanges &getOutcomeRanges(DType precision, bool isTrained);

} // namespace driftscope
