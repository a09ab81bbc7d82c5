// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/outcomes/OutcomeInput.h"
#include "compare/outcomes/OutcomeRanges.h"
#include "compare/outcomes/ParameterRows.h"
#include "model/Outcome.h"

#include <span>
#include <vector>

namespace driftscope {

/// Fills OutcomeTable::parameters, and appends the outcomes GradientNorm and Weights if the dumps record them.
void compareParameters(const OutcomeInput &input, std::span<const ParameterRows> parameters,
                       const OutcomeRanges &ranges, OutcomeTable &table);

/// Whether both runs record a backward call.
bool haveBackwardPasses(const Alignment &alignment);

/// The median relative difference between the two runs' gradient norms; NaN if no parameter has both.
double computeMedianGradientNormError(const OutcomeTable &table);

/// Ignores NaN, and returns NaN if nothing is left. Of two middle elements it returns the smaller.
double computeMedian(std::vector<double> numbers);

} // namespace driftscope
