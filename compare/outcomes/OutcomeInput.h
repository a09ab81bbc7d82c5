// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/dataflow/DataFlow.h"
#include "compare/metrics/RowDifference.h"
#include "model/Measurements.h"
#include "model/TensorSource.h"

namespace driftscope {

/// What the comparison of outcomes reads.
struct OutcomeInput
{
    const Alignment &alignment;
    const Measurements &measurements;
    const DataFlow &flow;
    const Table<AlignedValueId, RowDifference> &differences;
    const TensorSource *tensors = nullptr; ///< Null if the tensor files are not available.
    const TaskContext &task;
};

} // namespace driftscope
