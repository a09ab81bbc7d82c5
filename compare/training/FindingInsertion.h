// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/evaluation/EvaluationBuilder.h"

#include <functional>

namespace driftscope {

/// Inserts @p finding by importance and makes its node an origin. Removes the findings that @p isSymptom selects, and
/// gives @p finding their importance if that is greater.
void insertFinding(EvaluationBuilder &builder, Finding finding,
                   const std::function<bool(const Finding &)> &isSymptom = {});

} // namespace driftscope
