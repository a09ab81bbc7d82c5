// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/metrics/ScalarKernel.h"
#include "model/TensorSource.h"
#include "model/Value.h"

#include <functional>

namespace driftscope {

using BufferVisitor = std::function<void(std::int64_t position, Elements target, Elements bench, std::size_t count)>;

/// Streams the elements from @p first up to @p last of two tensors through @p visit, as they are stored. The buffers
/// belong to the thread, so @p visit must not call this function.
void forEachBuffer(const TensorReader &target, const TensorReader &bench, std::int64_t first, std::int64_t last,
                   const TaskContext &task, const BufferVisitor &visit);

/// The limit for FillLimits. A tensor has mask fill when its recorded minimum is -Inf, or is so far below everything
/// else that it can only stand for -Inf, as -10,000 or a type's lowest number does in an attention mask.
double getFillLimit(const Value &value);

/// Whether the shapes are equal but for dimensions of size 1.
bool haveSameExtents(const Shape &first, const Shape &second);

/// Measures the elements from @p first up to @p last of two tensors, in bounded memory and on all idle cores.
TensorMetrics measureElements(const TensorReader &target, const TensorReader &bench, std::int64_t first,
                              std::int64_t last, FillLimits fill = {}, const TaskContext &task = {});

} // namespace driftscope
