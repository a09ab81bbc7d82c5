// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/NodeMatching.h"

namespace driftscope::pairing {

/// False for the backward nodes of two API calls whose recorded outputs need not be the same quantities. PyTorch
/// records those of a call's last autograd step, which for matmul is a reshape, and MindSpore those of the whole call.
bool recordSameOutputs(const PerSide<const Dump *> &dumps, const NodePair &nodes);

} // namespace driftscope::pairing
