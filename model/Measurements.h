// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Diagnostic.h"
#include "base/Id.h"
#include "model/PostProcessing.h"

namespace driftscope {

enum class MeasureState : std::uint8_t {
    NoFiles, ///< Unpaired, not a tensor, or a side saved no file for it.
    Pending,
    Measured,
    Empty,
    ShapeMismatch,
    Unreadable, ///< A file is missing or damaged.
};

/// Sums of t², b², t·b and (t - b)² over some elements of a target tensor t and a bench tensor b.
struct ProductSums
{
    double targetSquares = 0;
    double benchSquares = 0;
    double products = 0;
    double errorSquares = 0;

    double cosine() const;
    double distance() const;
    /// ‖t - b‖ / max(‖t‖, ‖b‖), and 0 for two zero tensors.
    double relativeError() const;
};

/// What one pass over a pair of tensors found. Elements that are not finite on some side count as 0 in every sum.
struct TensorMetrics
{
    ProductSums all;
    ProductSums live; ///< Without the elements that are mask fill on both sides.
    double errorSum = 0; ///< Of t - b, over live elements.
    double maxAbsoluteError = 0;
    double maxRelativeError = 0; ///< With msprobe's epsilon where b is 0.
    std::int64_t elementCount = 0; ///< Fewer than the shape has where padding was cropped.
    std::int64_t differingCount = 0; ///< Exact, also for integers beyond 2^53. NaN equals NaN, and -0 equals 0.
    std::int64_t withinOneThousandth = 0;
    std::int64_t withinFiveThousandths = 0;
    std::int64_t zeroBenchCount = 0; ///< b is 0 and t is not.
    std::int64_t maskedCount = 0;
    std::int64_t targetNanCount = 0;
    std::int64_t targetInfCount = 0;
    std::int64_t benchNanCount = 0;
    std::int64_t benchInfCount = 0;
    /// Positions where the sides disagree on being NaN, +Inf, -Inf or finite, other than as two kinds of mask fill.
    std::int64_t nonFiniteMismatchCount = 0;
    MeasureState state = MeasureState::NoFiles;
    TranslatableMessage note; ///< Why the tensors were not measured, or what was done to them first.
};

/// The element-by-element results of one alignment.
struct Measurements
{
    Table<AlignedValueId, TensorMetrics> rows; ///< Empty when no row has files.
    Diagnostics diagnostics;
    PostProcessing postProcessing; ///< What the tensors were measured with.

    const TensorMetrics &of(AlignedValueId row) const;
    /// Null unless the row's state is Measured.
    const TensorMetrics *measured(AlignedValueId row) const;
};

} // namespace driftscope
