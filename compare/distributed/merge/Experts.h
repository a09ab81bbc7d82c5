// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

#include <cstdint>
#include <vector>

namespace driftscope {

// The experts of a mixture-of-experts block are the modules under `experts` or `local_experts`.

/// Whether the parameters of the experts differ between @p ranks, in name or in value.
bool haveDifferentExperts(const std::vector<DumpPtr> &ranks);

/// The number of parameter elements in the first numbered expert; 0 if there is none.
std::int64_t measureFirstExpert(const Dump &dump);

/// Whether @p node is a numbered expert, or runs inside one.
bool isInsideExpert(const Dump &dump, NodeId node);

/// Gives the experts of each rank their number in the whole model, if every rank numbers its own from 0.
void renumberExperts(std::vector<DumpPtr> &ranks);

/// Drops the records of the calls that route tokens to the experts and back. Their rows are in an order that depends on
/// the layout. The block's own record, its router and its experts remain.
void dropDispatchRecords(std::vector<DumpPtr> &ranks);

} // namespace driftscope
