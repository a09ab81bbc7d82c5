// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/metrics/ScalarKernel.h"

namespace driftscope {

/// accumulateScalar() with the widest vector instructions that this machine has. Counts and maxima are the same;
/// sums are taken in another order.
void accumulate(Elements target, Elements bench, std::size_t count, FillLimits fill, TensorMetrics &metrics);

/// decode() with vector instructions.
void widenElements(Elements elements, std::span<double> destination);

/// The length of some prefix of @p count pairs in which each is finite, and differs by at most @p absolute or by at
/// most @p relative times its larger magnitude. The pairs after it may be close too.
std::size_t findClosePrefix(Elements target, Elements bench, std::size_t count, double relative, double absolute);

} // namespace driftscope
