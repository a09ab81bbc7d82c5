// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

namespace driftscope {

/// The parameters that each module of @p trace had in its first forward call, under their names in a state dict.
/// Throws Error if the trace recorded none.
Dump extractParameters(const Dump &trace);

} // namespace driftscope
