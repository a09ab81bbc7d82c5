// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/NodeMatching.h"
#include "model/Mapping.h"

namespace driftscope::pairing {

/// Pairs the modules of a training run with an inference engine's by layer number and short name, whatever wraps
/// them. Returns how many pairs that gave. Fused projections are left to the automatic alignment, and
/// what only training does is left out.
std::size_t pairByPreset(MappingPreset preset, NodeMatching &matching);

} // namespace driftscope::pairing
