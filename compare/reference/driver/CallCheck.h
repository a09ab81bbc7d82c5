// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/reference/driver/PreparedCall.h"
#include "compare/reference/driver/ReferenceTensor.h"
#include "model/Recomputation.h"

#include <optional>
#include <vector>

namespace driftscope::reference {

struct CheckContext
{
    const Dump &dump;
    const TensorSource &tensors;
    const TaskContext &task;
    bool keepsReferences = false;
};

/// The results of a call that have a reference.
struct CallCheck
{
    std::vector<RecomputedValue> values;
    bool isLastStepOnly = false; ///< The backward record lacks the gradients of the operator's own operands.
    ReferenceTensors references; ///< Empty unless CheckContext::keepsReferences.

    float getMaxBoundRatio() const;
    bool isFaulty() const { return getMaxBoundRatio() > 1; }
};

/// Opens the operands of @p call and compares each result with its reference. The cheapest test comes first, and
/// only a call that fails it gets the next: the projection, the full reference, the reference with error scales.
/// Throws SkippedCallError, Error or CancelledError.
CallCheck checkCall(PreparedCall call, const CheckContext &context);

/// Succeeds if each of @p gradients is a result that the last autograd step of @p call may have.
std::optional<CallCheck> checkLastStep(PreparedCall call, const std::vector<RecordedTensor> &gradients,
                                       const CheckContext &context);

/// The reference of each result of @p call, whole. It is empty for a result that the function does not define.
std::vector<std::vector<double>> computeWholeReferences(const PreparedCall &call, const TaskContext &task);

} // namespace driftscope::reference
