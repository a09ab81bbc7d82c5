// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/metrics/Elements.h"

#include <cstddef>
#include <span>

/// The loops that touch every element, compiled for each instruction set.
namespace driftscope::reference {

constexpr std::size_t sketchBucketCount = 16;

/// One row of a result. Null pointers are as the empty spans of ComparedBlock.
struct ComparedRow
{
    const double *recorded = nullptr;
    const double *reference = nullptr;
    const double *energies = nullptr;
    const double *errorScales = nullptr;
    std::size_t count = 0;
    double meanEnergy = 0; ///< An element's squared scale is the mean of this and its own energy.
    double errorScaleFactor = 1;
    // An element's squared bound is energyFactor × energy + scaleFactor × scale² + absoluteVariance.
    double energyFactor = 0;
    double scaleFactor = 0;
    double absoluteVariance = 0;
};

/// Sums over a row, where e is the error, f the reference and s the scale.
struct RowSums
{
    double errorSquares = 0;
    double errorProducts = 0; ///< Of e × f.
    double referenceSquares = 0;
    double scaleSquares = 0;
    double scaleFourthPowers = 0;
    double maxRatioSquare = 0; ///< Of an element's error to its bound.
};

RowSums compareRow(const ComparedRow &row);

/// Whether the two functions below accept a row of @p dtype.
inline bool isSketchable(DType dtype)
{
    return dtype == DType::BFloat16 || dtype == DType::Float32 || dtype == DType::Float64;
}

/// Sets sums[b] to the sum of signs[i] × row[i] over the indices with i % sketchBucketCount = b. Unless @p squares is
/// null, it gets the sums of row[i]².
void sumIntoBuckets(Elements row, std::size_t length, const double *signs, double *sums, double *squares);
/// Adds @p factor × @p row to @p sums, and the square of each element to @p squares unless that is null.
void addScaledRow(Elements row, std::size_t length, double factor, double *sums, double *squares);

} // namespace driftscope::reference
