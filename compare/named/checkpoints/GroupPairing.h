// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/NodeMatching.h"

namespace driftscope::pairing {

/// Pairs the groups of two trees of named tensors whose tensors are paired: by name, and then by the tensors that
/// they share, because the two trees may nest a tensor at different depths.
void pairTensorGroups(const Dump &target, const Dump &bench, NodeMatching &matching);

} // namespace driftscope::pairing
