// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/distributed/CausalGraph.h"
#include "compare/distributed/CommunicationLinks.h"

namespace driftscope {

/// Lets the findings of one step inherit from the rank whose data brought their error, by a recorded call or by
/// one that only equal values reveal. A finding at a call that no peer explains learns why not.
void attributeToCommunication(CausalGraph &causalGraph, const StepDumpPairs &step,
                              std::span<const CommunicationLink> links);

/// Names a reduction that every rank entered with the bench's very bits and that only rounds differently.
std::optional<Diagnostic> findReorderedSum(const ComparisonReport &result, std::span<const CommunicationLink> links);

} // namespace driftscope
