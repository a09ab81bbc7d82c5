// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/precheck/PrecheckTables.h"
#include "base/TaskContext.h"
#include "model/TensorSource.h"

namespace driftscope::precheck {

/// msprobe's metrics of the tensor @p recorded against @p reference, which has as many elements. @p dtype is the
/// recorded tensor's in the run. Reads both in blocks. Throws Error or CancelledError.
Metrics computeMetrics(const TensorReader &recorded, const TensorReader &reference, DType dtype,
                       const TaskContext &task = {});

} // namespace driftscope::precheck
