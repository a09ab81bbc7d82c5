// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/NodeMatching.h"

namespace driftscope::pairing {

/// Fills the pairs of @p alignment, their tree and the look-ups from nodes; not the rows.
void layOutPairs(const NodeMatching &matching, Alignment &alignment);

} // namespace driftscope::pairing
