// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Alignment.h"
#include "model/TensorSource.h"

namespace driftscope {

/// align() joins separate q, k and v projections as whole blocks. Where sampled elements show that the fused
/// projection holds them interleaved by head group, this replaces the dump of the parts with one that joins them so.
void interleaveFusedProjections(Alignment &alignment, const TensorSource &tensors, const TaskContext &task);

/// The note that the call of @p value holds its heads interleaved in @p groupCount groups.
Diagnostic describeInterleaving(const Dump &dump, ValueId value, std::int64_t groupCount);

} // namespace driftscope
