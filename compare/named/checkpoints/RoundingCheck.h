// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Measurements.h"
#include "model/TensorSource.h"

#include <optional>

namespace driftscope {

/// The dtype whose rounding explains every difference between the first metrics.elementCount elements of two tensors:
/// the narrower of theirs, or a 16-bit dtype that one of them was widened from. Throws Error.
std::optional<DType> findRoundingDType(const TensorReader &target, const TensorReader &bench,
                                       const TensorMetrics &metrics, const TaskContext &task);

/// The least of the tolerances below, which is that of float32.
inline constexpr double minActivationTolerance = 1e-4;

/// The relative L2 error that a model's accumulated rounding can cause between two saved activations. Throws Error.
double estimateActivationTolerance(const TensorReader &target, const TensorReader &bench);

} // namespace driftscope
