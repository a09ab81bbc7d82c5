// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/TensorSource.h"

#include <functional>
#include <span>
#include <vector>

namespace driftscope {

/// How far two elements may be apart.
struct ConversionTolerance
{
    double relative = 0;
    double absolute = 0; ///< For subnormal numbers.

    bool admits(double first, double second) const;
};

/// The error of converting between two dtypes with rounding to nearest; 0 for equal dtypes.
ConversionTolerance getConversionTolerance(DType first, DType second);

/// Maps a row-major position in one tensor to a position in another.
using PositionMap = std::function<std::int64_t(std::int64_t)>;

/// The elements at @p positions, which are read in ascending order. Throws Error.
std::vector<double> gatherElements(const TensorReader &tensor, std::span<const std::int64_t> positions);

/// A fixed pseudo-random sample, at the same positions in tensors of one size. Throws Error.
std::vector<double> readSample(const TensorReader &tensor);

/// The share of a fixed pseudo-random sample of @p first that agrees with @p second, at the positions that
/// @p mapPosition gives or else at the same ones. Throws Error.
double measureSampleAgreement(const TensorReader &first, const TensorReader &second, ConversionTolerance tolerance,
                              const PositionMap &mapPosition = {});

/// The sum of the finite absolute differences at the same sample of positions. Both tensors have equally many elements.
/// Throws Error.
double measureSampleDistance(const TensorReader &first, const TensorReader &second);

/// Where the elements of one part lie in a concatenation along axis 0 that takes @p blockCount blocks from each part
/// in turn. @p partSizes are element counts.
PositionMap makePartPositionMap(std::span<const std::int64_t> partSizes, std::size_t partIndex,
                                std::int64_t blockCount);

} // namespace driftscope
