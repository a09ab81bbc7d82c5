// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/metrics/RowDifference.h"

namespace driftscope {

/// A row that holds a [batch, sequence] mask with padded positions, and is equal on both sides; none if there is none.
AlignedValueId findPaddingMask(const Alignment &alignment, const Table<AlignedValueId, RowDifference> &differences);

} // namespace driftscope
