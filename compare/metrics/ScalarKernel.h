// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/metrics/Elements.h"
#include "model/Measurements.h"

#include <cmath>
#include <limits>

namespace driftscope {

/// An element at or below its side's limit is mask fill. No element is at or below NaN.
struct FillLimits
{
    double target = std::numeric_limits<double>::quiet_NaN();
    double bench = std::numeric_limits<double>::quiet_NaN();

    bool isOnBothSides() const { return !std::isnan(target) && !std::isnan(bench); }
};

// msprobe's limits for the relative error, and what it divides by where the bench is 0. It works in float where both
// types fit one, and in double otherwise.
template<typename Real>
inline constexpr Real oneThousandth = static_cast<Real>(0.001);
template<typename Real>
inline constexpr Real fiveThousandths = static_cast<Real>(0.005);
template<typename Real>
inline constexpr Real zeroBenchDivisor = std::numeric_limits<Real>::epsilon();

/// Adds @p count pairs of elements to @p metrics, one at a time. This defines the metrics. It also serves what the
/// vector kernel leaves: complex numbers, integers beyond 2^53 and the last few elements of a block.
void accumulateScalar(Elements target, Elements bench, std::size_t count, FillLimits fill, TensorMetrics &metrics);

void addSums(const ProductSums &part, ProductSums &total);

/// Adds the numbers of @p part, which covers other elements, to @p total.
void merge(const TensorMetrics &part, TensorMetrics &total);

} // namespace driftscope
