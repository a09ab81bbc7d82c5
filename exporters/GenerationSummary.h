// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"
#include "model/Generation.h"

#include <cstddef>
#include <optional>
#include <vector>

namespace driftscope {

/// The first dump pair whose tokens diverge, or else the first that generates any.
std::optional<std::size_t> findGeneratingDumpPair(const ComparisonReport &report);

/// The status whose colour and icon mark a token that diverges for @p cause.
Status getDivergenceStatus(DivergenceCause cause);

/// Lines for a terminal: the tokens around the first divergent one, its cause, and the candidates. Empty if no run
/// generates tokens.
std::vector<TranslatableMessage> describeGeneration(const ComparisonReport &report);

} // namespace driftscope
