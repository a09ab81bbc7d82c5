// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Classification.h"
#include "compare/inspect/ErrorPattern.h"

namespace driftscope {

/// Above this relative error, a result is wrong and not merely imprecise.
inline constexpr double maxImprecision = 0.02;

/// Writes the summary and the advice of @p finding, for a result or a gradient that its operands do not explain.
/// Clears the clause of @p pattern unless it is still to be listed as evidence.
void formatWrongResult(const DiagnosisState &state, const Origin &origin, ErrorPattern &pattern, Finding &finding);

} // namespace driftscope
