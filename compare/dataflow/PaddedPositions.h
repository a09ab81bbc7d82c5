// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/metrics/RowDifference.h"
#include "model/TensorSource.h"

#include <vector>

namespace driftscope {

/// The rows that pass a module an `attention_mask` of shape [batch, sequence] with padded positions, equal on both
/// sides. Ordered by the start of their module calls.
std::vector<AlignedValueId> findPaddingMasks(const Alignment &alignment,
                                             const Table<AlignedValueId, RowDifference> &differences);

/// Attention kernels return different values for a padded query, and no valid position reads them. From the first row
/// whose error lies at padded positions on, replaces each of @p differences by that of the valid positions.
void excludePaddedPositions(const Alignment &alignment, const TensorSource &tensors,
                            Table<AlignedValueId, RowDifference> &differences, const TaskContext &task);

} // namespace driftscope
