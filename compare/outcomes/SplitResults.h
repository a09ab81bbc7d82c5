// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/outcomes/OutcomeInput.h"
#include "model/Outcome.h"

#include <optional>
#include <span>

namespace driftscope {

// For runs that split one batch into different numbers of micro-batches or chunks. Neither list of rows may be empty.
// The outcome names each side's last row, and has no tolerance or agreement yet.

/// Compares the sums of the scalars that the backward passes start from.
Outcome compareSummedLosses(const OutcomeInput &input, std::span<const AlignedValueId> targetRows,
                            std::span<const AlignedValueId> benchRows);

/// Compares each side's tensors as one. Empty unless the sides have equally many elements.
std::optional<Outcome> compareConcatenatedOutputs(const OutcomeInput &input, std::span<const AlignedValueId> targetRows,
                                                  std::span<const AlignedValueId> benchRows);

} // namespace driftscope
