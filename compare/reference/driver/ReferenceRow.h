// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/inspect/InspectedTensors.h"

#include <memory>
#include <mutex>

namespace driftscope {

/// A target value beside its float64 reference, for the inspector. The reference is computed once. Thread-safe.
class ReferenceRow
{
public:
    /// The reference takes the place of the bench. Every call must name the same row. Throws Error or CancelledError.
    InspectedTensors open(const Comparison &comparison, AlignedValueId row, const TensorSource &tensors,
                          const TaskContext &task);

private:
    std::mutex m_mutex;
    std::shared_ptr<const TensorReader> m_recorded;
    std::shared_ptr<const TensorReader> m_reference;
};

} // namespace driftscope
