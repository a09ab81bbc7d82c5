// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/tokens/Segments.h"
#include "model/Alignment.h"
#include "model/Recomputation.h"

#include <cstddef>
#include <cstdint>
#include <map>

namespace driftscope {

/// The dump that batching::repeatPasses() was given, or @p dump itself if it is no result of that function.
DumpPtr restoreImportedDump(const DumpPtr &dump);

/// @p recomputation of the dumps of @p source, for the same calls in the dumps of @p destination. Its inheritedErrors
/// are empty.
Recomputation transferRecomputation(const Recomputation &recomputation, const Alignment &source,
                                    const Alignment &destination);

namespace batching {

/// @p dump with the nodes of one pass for each segment of @p plan, so that both runs have the same sequence of passes.
/// Value ids stay valid.
Dump repeatPasses(const Dump &dump, const SegmentPlan &plan, Side side);

/// The id that @p node of @p dump had on import.
NodeId getImportedNode(const Dump &dump, NodeId node);

/// Finds the segment that two paired nodes belong to.
class SegmentIndex
{
public:
    /// @p importedDumps are those that @p plan was made from.
    SegmentIndex(const PerSide<const Dump *> &importedDumps, const SegmentPlan &plan);

    /// An index into SegmentPlan::passes, beforePasses or afterPasses for each side of @p pair, which must be paired.
    PerSide<std::int32_t> getPasses(const Alignment &alignment, AlignedNodeId pair) const;
    /// Null unless @p pair is paired and its passes have tokens in common.
    const Segment *findSegment(const Alignment &alignment, AlignedNodeId pair) const;

private:
    PerSide<Table<NodeId, std::int32_t>> m_passOfNode;
    std::map<PerSide<std::size_t>, const Segment *> m_segments;
};

} // namespace batching
} // namespace driftscope
