// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/distributed/CausalGraph.h"
#include "compare/distributed/CommunicationLinks.h"

namespace driftscope {

/// Lets weights and optimizer state that differ in @p step inherit from the steps before it, as far as training
/// can have carried the error there. @p earlier holds those steps, oldest first.
/// @p updateFindings holds, for each dump pair, the result of checkWeightUpdate(); those that no earlier finding
/// explains are added.
void attributeToEarlierSteps(CausalGraph &causalGraph, const StepDumpPairs &step,
                             std::span<const StepDumpPairs> earlier,
                             std::span<const std::optional<Finding>> updateFindings);

} // namespace driftscope
