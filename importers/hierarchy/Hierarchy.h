// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Dump.h"

namespace driftscope {

/// What the collector said about one node's place. Names are interned.
struct ParentLink
{
    StringId node;
    StringId parent;
    std::optional<std::int32_t> microStep;
};

struct HierarchyEvidence
{
    std::vector<ParentLink> links; ///< In the collector's order.
    Table<StringId, StackId> stackByName;
    bool isOldRelease = false; ///< From before msprobe 8.3.3, as far as the files' layout shows.
};

/// Turns the records in @p dump, which have only names, values and flags, into complete nodes in execution order,
/// adds the nodes that only @p evidence mentions, and builds the tree.
void buildHierarchy(Dump &dump, const HierarchyEvidence &evidence, const TaskContext &task);

} // namespace driftscope
