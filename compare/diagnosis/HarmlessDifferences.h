// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/diagnosis/Classification.h"

namespace driftscope {

/// Lists the differences that are no findings as diagnostics, and writes the headline of a match.
void reportHarmlessDifferences(const DiagnosisState &state, Evaluation &evaluation);

/// Whether @p note reports a value that differs without an effect on the result of its call.
bool isUncountedDifference(const TranslatableMessage &note);

} // namespace driftscope
