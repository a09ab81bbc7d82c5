// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Comparison.h"

namespace driftscope {

// Whether a difference between the two sides of a row is painted as a fault. One that the rules accept is not.

/// For a shape, a checksum or a non-tensor value.
bool isDifferenceFaulty(const Comparison &comparison, AlignedValueId row);
/// For a tensor's dtype, which may differ on purpose throughout a run.
bool isDTypeFaulty(const Comparison &comparison, AlignedValueId row);

} // namespace driftscope
