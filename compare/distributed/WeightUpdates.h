// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"

#include <optional>

namespace driftscope {

/// Compares how the weights of one rank changed on each side between two dumped steps. This needs no record of the
/// optimizer. Stores the update errors in the outcomes of @p current, and returns a finding of kind WeightUpdate if the
/// gradient error of @p previous does not explain them.
std::optional<Finding> checkWeightUpdate(DumpPairSummary &current, const DumpPairSummary &previous);

/// The relative difference of two updated weights that checkWeightUpdate() still attributes to rounding, for the least
/// precise weight of @p outcomes.
double computeUpdateResolution(const OutcomeTable &outcomes);

} // namespace driftscope
