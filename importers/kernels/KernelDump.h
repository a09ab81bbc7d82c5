// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"

namespace driftscope {

/// The last part of DumpSource::file for the two forms of a MindSpore static-graph or kernel dump.
inline constexpr const char *kernelStatisticsFile = "statistic.csv";
inline constexpr const char *kernelTensorFiles = "*.npy";

/// The dump's level is "L2". Tensors that come from .npy files have no statistics yet.
Dump importKernelDump(const DumpSource &source, const TaskContext &task);

} // namespace driftscope
