// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Measurements.h"
#include "model/TensorSource.h"

#include <array>
#include <cstdint>
#include <limits>
#include <vector>

namespace driftscope {

// What recognizePattern() gathers from the elements t of the target and b of the bench, with e = t - b. An element is
// live if it is finite on both sides and does not look like mask fill on both. Only live elements enter the sums.

/// The row-major positions from `first` up to `last`.
struct PositionRange
{
    std::int64_t first = 0;
    std::int64_t last = 0;
};

/// Two tensors with equally many elements, and the ascending ranges of them that a pass reads, one task for each.
struct PassInput
{
    const TensorReader &target;
    const TensorReader &bench;
    std::vector<PositionRange> ranges;
    const TaskContext &task;
};

/// Ranges that cover a tensor. Only a very long row is divided.
std::vector<PositionRange> listChunks(const Shape &shape);
/// Whether a tensor is large enough for listSampleRanges() to omit elements.
bool isSampled(const Shape &shape);
/// For a large tensor, one short range at a random offset in each of 256 equal parts; the same in every process.
/// Otherwise listChunks().
std::vector<PositionRange> listSampleRanges(const Shape &shape);

/// A least-squares fit of e = factor · b.
struct FactorFit
{
    double errorTimesBench = 0;
    double benchSquares = 0;

    void add(double error, double bench)
    {
        errorTimesBench += error * bench;
        benchSquares += bench * bench;
    }
    /// The part of the squared error that the factor removes.
    double computeExplainedSquares() const
    {
        return benchSquares > 0 ? errorTimesBench / benchSquares * errorTimesBench : 0;
    }
};

/// Facts about one side that do not depend on the order of its elements.
struct SideMoments
{
    double magnitudes = 0;
    double signedSquares = 0;
    double squares = 0;
    double fourthPowers = 0;
    std::int64_t nonZeroCount = 0;
    std::uint64_t usedBits = 0; ///< All elements' bits, as doubles, or-ed together.

    void merge(const SideMoments &other);
    int countMantissaBits() const;
};

struct MomentEvidence
{
    SideMoments target;
    SideMoments bench;
    double errorSquares = 0;
    double errorFourthPowers = 0;
    double explainedByRowFactors = 0; ///< The part of errorSquares that one factor for each row removes.
};

MomentEvidence gatherMoments(const PassInput &input);

/// Of the squared error that one factor leaves, the fraction that a smooth function of b removes, less what chance
/// would.
double computeValueDependence(const PassInput &input);

/// The pairs in the ranges of @p input that are not 0 on both sides, without mask fill.
std::int64_t countNonZeroPairs(const PassInput &input);

/// Some positions of a tensor.
struct Extent
{
    std::int64_t count = 0;
    std::int64_t first = 0;
    std::int64_t last = 0;

    void merge(const Extent &later);
};

/// How far an element may be from the bench's before noise no longer explains it.
struct ElementTolerance
{
    double relative = 0;
    double absolute = 0;

    bool accepts(double target, double bench) const;
};

/// Of the live elements of one side.
struct SideExtremes
{
    double minimum = std::numeric_limits<double>::infinity();
    double maximum = -std::numeric_limits<double>::infinity();
    /// The outliers that equal the minimum, and the maximum, while the other side lies beyond it.
    std::array<std::int64_t, 2> clippedCounts = {};

    bool isReachedBy(const SideExtremes &other) const { return other.minimum <= minimum || other.maximum >= maximum; }
    void merge(const SideExtremes &other);
};

struct OutlierTotals
{
    SideExtremes target;
    SideExtremes bench;
    ProductSums sums; ///< Of the outliers, also of those that are not finite.

    void merge(const OutlierTotals &other);
};

/// Where the outliers are: the live elements beyond the tolerance, and those whose sides disagree on being NaN, +Inf,
/// -Inf or finite.
struct OutlierEvidence
{
    OutlierTotals totals;
    Extent elements;
    Extent rows;
    std::size_t affectedRangeCount = 0;
    /// For each axis, whether each index has an outlier. Empty for an axis that is too long to track.
    std::vector<std::vector<std::uint8_t>> affectedIndices;
    std::vector<std::int64_t> samples; ///< Some outliers' positions, evenly spread.
};

OutlierEvidence gatherOutliers(const PassInput &input, ElementTolerance tolerance);

/// Whether @p outliers, gathered from @p input, lie in every range, in nearly every row and in most columns.
bool areWidespread(const OutlierEvidence &outliers, const PassInput &input);

} // namespace driftscope
