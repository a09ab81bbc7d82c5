// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/distributed/CausalGraph.h"
#include "compare/distributed/CommunicationLinks.h"
#include "model/Suppression.h"

namespace driftscope {

/// Makes each finding of kind Outcome inherit from a cause in its step or an earlier one, on any rank. Adds such a
/// finding where an outcome disagrees and every other finding was suppressed or attributed to rounding.
void attributeOutcomes(CausalGraph &causalGraph, const StepSeries &series, const Suppressions &suppressions);

} // namespace driftscope
