// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Classification.h"

#include <span>

namespace driftscope {

/// Sets the status of each row, the tolerance of each node, and whether the inputs and the weights agree.
void assignStatuses(const DiagnosisState &state, std::span<const OriginGroup> groups, EvaluationBuilder &builder);

} // namespace driftscope
