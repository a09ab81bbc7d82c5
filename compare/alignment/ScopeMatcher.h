// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/MatchScorer.h"

namespace driftscope::pairing {

/// Pairs what @p matching has left free, from the top down: within each pair of parents first the modules, by name
/// and then by likeness, and between them the API calls, by a sequence diff. A module without a partner is looked
/// through, so a wrapper on one side hides nothing.
void inferPairs(const MatchScorer &scorer, NodeMatching &matching, const TaskContext &task);

} // namespace driftscope::pairing
