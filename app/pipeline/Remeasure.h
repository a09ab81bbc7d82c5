// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Comparison.h"
#include "model/TensorSource.h"

namespace driftscope {

/// Like measure(), but takes from @p earlier the rows that pair the same two values. @p alignment must have been
/// made from the dumps of @p earlier.
Measurements remeasure(const Alignment &alignment, const Comparison &earlier, const TensorSource &tensors,
                       const TaskContext &task = {});

} // namespace driftscope
