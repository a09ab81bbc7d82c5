// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/dataflow/DataFlow.h"

namespace driftscope {

/// Where one side holds NaN or Inf. Intended -inf masks and unwritten buffers do not count.
struct SideOverflow
{
    Table<AlignedNodeId, OverflowLevel> levels;
    Table<AlignedValueId, bool> isBad;
    /// The first bad value of the run: an output where it was born, or an input where it arrived unexplained.
    AlignedValueId first;
    std::size_t affectedNodes = 0;
};

SideOverflow gradeOverflow(const Alignment &alignment, const Dump &dump, ValueId AlignedValue::*side,
                           const SideFlow &flow);

} // namespace driftscope
