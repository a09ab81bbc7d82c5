// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/reference/driver/PeerDumps.h"
#include "compare/reference/driver/ReferenceTensor.h"
#include "model/Recomputation.h"

#include <memory>

namespace driftscope {

/// Checks the calls of one dump against their float64 references. Thread-safe. The dump and the tensor source must
/// outlive it.
class DumpChecker
{
public:
    DumpChecker(const Dump &dump, const TensorSource &tensors, PeerDumps peers = {});
    DumpChecker(const DumpChecker &) = delete;
    DumpChecker &operator=(const DumpChecker &) = delete;
    ~DumpChecker();

    /// Checks a forward, backward or gradient node. @p references, if not null, receives the reference of each checked
    /// value, which is then computed in full and held in memory. Throws only CancelledError.
    RecomputedNode checkNode(NodeId node, const TaskContext &task = {}, ReferenceTensors *references = nullptr) const;

private:
    struct Checkers;

    std::unique_ptr<const Checkers> m_checkers;
};

} // namespace driftscope
