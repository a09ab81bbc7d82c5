// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "importers/kernels/KernelTensor.h"

namespace driftscope {

/// Gathers @p tensors into calls, in time order, below one group for each scope in the operators' names.
void buildKernelTree(Dump &dump, std::vector<KernelTensor> tensors, const TaskContext &task);

} // namespace driftscope
