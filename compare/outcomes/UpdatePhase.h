// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

#include <cstdint>

namespace driftscope {

/// The part of a training step, after the backward pass, that a call belongs to.
enum class UpdatePhase : std::uint8_t { None, Clipping, Optimizer };

/// The phase of every node: by its enclosing group or, at level L1, which has no hierarchy, by its stack.
Table<NodeId, UpdatePhase> findUpdatePhases(const Dump &dump);

} // namespace driftscope
