// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"
#include "model/TensorSource.h"

namespace driftscope {

/// Computes Max, Min, Mean and Norm for a kernel, ACL-graph or other tool's dump, whose tensors are files and nothing
/// else. Finding data flow and overflow needs them. Other dumps stay as the collector wrote them.
void addMissingStatistics(Dump &dump, const TensorSource &tensors, const TaskContext &task = {});
/// Computes them for every tensor of @p dump that has elements and no statistics.
void computeMissingStatistics(Dump &dump, const TensorSource &tensors, const TaskContext &task = {});

} // namespace driftscope
