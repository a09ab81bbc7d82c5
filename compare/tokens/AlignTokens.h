// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Alignment.h"
#include "model/Mapping.h"
#include "model/TensorSource.h"

namespace driftscope {

/// As align(). If the runs batch the same tokens differently, a pass appears once for each pass of the other run that
/// it shares tokens with, its rows compare those tokens, and Alignment::tokens is set.
Alignment alignWithTokens(const DumpPtr &target, const DumpPtr &bench, const Mapping &mapping,
                          const TensorSource &tensors, const TaskContext &task = {});

} // namespace driftscope
