// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"

namespace driftscope {

/// How the target's structure departs from the bench's at one pair.
enum class StructureChange : std::uint8_t {
    None,
    Added, ///< Only the target has the node.
    Removed, ///< Only the bench has it.
    Shape, ///< A tensor has another shape, beyond size-1 or merged dimensions, or exists on one side only.
};

/// Always None for a single run.
StructureChange computeStructureChange(const Alignment &alignment, AlignedNodeId pair);

} // namespace driftscope
