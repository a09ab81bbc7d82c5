// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/TimeSeries.h"

namespace driftscope {

// The optimizer's state before the update of step N + 1 is its state after the update of step N.

bool hasOptimizerState(const TimeSeriesTable &series);

/// @p series, recorded before each update, with the state after each update. A step whose successor was not recorded
/// has none.
TimeSeriesTable moveStateToPreviousStep(TimeSeriesTable series);

/// @p series without the state from the step at @p firstIndex on. NaN and Inf are kept.
TimeSeriesTable removeOptimizerState(TimeSeriesTable series, std::size_t firstIndex);

} // namespace driftscope
