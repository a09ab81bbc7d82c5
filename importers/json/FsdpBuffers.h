// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// Sets Value::isUnwritten on the views that FSDP2 takes of its all-gather buffer before it fills the buffer. The calls
/// are recognized by their stacks.
void markUnwrittenFsdpBuffers(Dump &dump);

} // namespace driftscope
