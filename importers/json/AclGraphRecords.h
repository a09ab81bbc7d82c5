// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/hierarchy/Hierarchy.h"

#include <vector>

namespace driftscope {

// The statistics task of msprobe's AclGraphDumper writes a dump.json of its own dialect, and no other file.

/// Whether @p dump, which has no construct.json, has that dialect: forward calls whose values are all tensors without
/// `requires_grad`.
bool hasAclGraphRecords(const Dump &dump);

/// Restores the NaN and infinite statistics, which the dumper writes as null.
void restoreNonFiniteStatistics(Dump &dump);

/// Moves each module, which the dumper lists when it starts, behind its children. Returns the parents of all records.
std::vector<ParentLink> sortAclGraphRecords(Dump &dump);

} // namespace driftscope
