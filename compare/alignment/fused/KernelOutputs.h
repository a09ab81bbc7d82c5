// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// Gives an output to each device kernel that writes an argument and returns None, such as `_npu_paged_attention` or a
/// Triton kernel. The collector records arguments before the call, so the output is a copy of the record of the next
/// call that reads the tensor. Arguments that are only written become Value::isUnwritten.
///
/// Value ids change, so @p dump must be freshly imported.
void addKernelOutputs(Dump &dump);

} // namespace driftscope
