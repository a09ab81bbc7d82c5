// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/NodeMatching.h"

namespace driftscope::pairing {

// Inputs that record no calls, so that there is no structure to infer pairs from.

/// Pairs the free nodes of two monitors by name.
void pairByName(NodeMatching &matching);

} // namespace driftscope::pairing
