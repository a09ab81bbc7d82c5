// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Alignment.h"
#include "model/Mapping.h"
#include "model/TensorSource.h"

namespace driftscope {

/// Pairs named tensors. Each tensor's pair has one row. A tensor that is tied to another shares that one's partner, and
/// a tensor whose absence on the other side is harmless stays unpaired with PairReason::Mapping. @p bench may be null.
Alignment alignCheckpoints(const DumpPtr &target, const DumpPtr &bench, const Mapping &mapping,
                           const TensorSource &tensors, const TaskContext &task);

} // namespace driftscope
