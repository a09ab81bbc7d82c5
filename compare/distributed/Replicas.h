// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/distributed/CausalGraph.h"
#include "compare/distributed/CommunicationLinks.h"

namespace driftscope {

/// Adds a finding for the first weight of @p step that is the same on some of the bench's ranks but not on those of
/// the target. A single run's weights should agree where all of them did in @p previous, which may be empty.
void checkReplicatedWeights(CausalGraph &causalGraph, const StepDumpPairs &step, const StepDumpPairs &previous);

/// Adds a finding for the first collective that should leave every member with the same tensor and does not.
void checkCollectiveResults(CausalGraph &causalGraph, std::span<const CommunicationLink> links);

} // namespace driftscope
