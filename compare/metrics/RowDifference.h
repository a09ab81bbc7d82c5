// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/metrics/MaskFill.h"
#include "model/Alignment.h"
#include "model/Measurements.h"

namespace driftscope {

enum class DifferenceKind : std::uint8_t {
    Unknown, ///< Unpaired, or neither files, checksums nor statistics allow a comparison.
    Identical,
    Numeric, ///< Tensors that differ by a finite amount.
    NonFinite, ///< NaN or Inf on one side, or at different places.
    Shape,
    Plain, ///< Plain values that differ, or values of different kinds.
};

/// How two statistics differ, each relative to the scale on which an element's error would move it.
struct StatisticGaps
{
    double extremes = 0; ///< Of Max and Min, over the largest magnitude.
    double norm = 0; ///< Over the Norm.
    double mean = 0; ///< Over the root mean square.
};

struct RowDifference
{
    DifferenceKind differenceKind = DifferenceKind::Unknown;
    /// Relative L2 error where elements were measured, otherwise the largest gap. Infinite unless Numeric or Identical.
    double error = 0;
    StatisticGaps gaps;
    bool isMeasured = false;
    bool excludesPadding = false; ///< `error` is that of the positions that an attention mask marks as valid.
};

/// Compares a row by the best evidence that it has: elements, then checksums, then statistics.
RowDifference computeDifference(const Alignment &alignment, const Measurements &measurements, AlignedValueId row);

/// Compares two tensors of @p elementCount elements by their statistics alone. They need not be paired.
RowDifference computeStatisticsDifference(const Value &target, const Value &bench, std::int64_t elementCount);

/// Whether a tensor's statistics are dominated by mask fill.
bool holdsMaskFill(const Value &value);
/// Whether a tensor's statistics show NaN or an infinity.
bool holdsNonFinite(const Value &value);

} // namespace driftscope
