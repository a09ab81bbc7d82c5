// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/outcomes/OutcomeInput.h"
#include "model/Evaluation.h"

#include <memory>

namespace driftscope {

/// Compares the losses, outputs, gradients and weights of one pair of dumps. Null unless they hold calls with values.
/// @p baseline holds the outcomes of a second fault-free run,
/// or is null; it widens the tolerances that it exceeds.
std::shared_ptr<const OutcomeTable> compareOutcomes(const OutcomeInput &input, const OutcomeTable *baseline = nullptr);

} // namespace driftscope
