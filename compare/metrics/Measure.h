// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Alignment.h"
#include "model/Measurements.h"
#include "model/TensorSource.h"

namespace driftscope {

/// Compares every row that has files on both sides, element by element, on all cores.
Measurements measure(const Alignment &alignment, const TensorSource &tensors, const TaskContext &task = {},
                     const PostProcessing &postProcessing = {});

/// Marks the rows that measure() would read as Pending, without reading any.
Measurements makePendingMeasurements(const Alignment &alignment);

} // namespace driftscope
