// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/reference/driver/PeerDumps.h"
#include "model/Comparison.h"
#include "model/Recomputation.h"
#include "model/TensorSource.h"

#include <memory>

namespace driftscope {

struct RecomputationPeers
{
    PeerDumps target;
    PeerDumps bench;
};

/// Checks every call of both dumps against its float64 reference. Null if neither dump has tensor files. A bench call
/// that is bit-identical to its counterpart shares that call's result. Throws CancelledError.
std::shared_ptr<const Recomputation> recomputeCalls(const Alignment &alignment, const Measurements &measurements,
                                                    const TensorSource &tensors, const TaskContext &task,
                                                    const RecomputationPeers &peers = {});

/// @p earlier for another alignment of the same dumps. No tensor is read.
std::shared_ptr<const Recomputation> realignRecomputation(const Recomputation &earlier, const Alignment &alignment,
                                                          const Measurements &measurements);

} // namespace driftscope
