// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Alignment.h"
#include "model/TensorSource.h"

namespace driftscope {

/// Where the weight of a `qkv_proj` module is paired with one that is interleaved by head group, makes the rows of that
/// weight, its output and their gradients compare the module's values in the interleaved order.
void reorderConcatenatedProjections(Alignment &alignment, const TensorSource &tensors, const TaskContext &task);

} // namespace driftscope
