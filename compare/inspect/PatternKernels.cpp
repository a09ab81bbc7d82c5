// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/inspect/PatternKernels.h"

#include "compare/metrics/MaskFill.h"

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>
#include <utility>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/inspect/PatternKernels.cpp"
#include <hwy/foreach_target.h>

#include "compare/metrics/VectorBlocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace driftscope::HWY_NAMESPACE {
namespace {

/// The elements of a block, padded to whole vectors with NaN on both sides, which no sum includes.
template<typename Real>
struct PaddedBlock
{
    PaddedBlock(Elements targetElements, Elements benchElements, std::size_t elementCount)
        : count((elementCount + hn::Lanes(Tag<Real>()) - 1) / hn::Lanes(Tag<Real>()) * hn::Lanes(Tag<Real>()))
        , target(load(targetElements, elementCount, buffers.target))
        , bench(load(benchElements, elementCount, buffers.bench))
    {
    }

    const Real *load(Elements elements, std::size_t elementCount, Real *buffer) const
    {
        if (elementCount == count)
            return widen(elements, count, buffer);
        std::array<double, kernelBlockSize> decoded; // NOLINT(cppcoreguidelines-pro-type-member-init)
        decode(elements, std::span(decoded).first(elementCount));
        std::fill(std::copy_n(decoded.begin(), elementCount, buffer), buffer + count,
                  std::numeric_limits<Real>::quiet_NaN());
        return buffer;
    }

    Block<Real> buffers;
    std::size_t count;
    const Real *target;
    const Real *bench;
};

template<typename Vector>
HWY_INLINE auto isFillOnBothSides(Vector t, Vector b)
{
    const auto limit = hn::Set(hn::DFromV<Vector>(), static_cast<hn::TFromV<Vector>>(maxMaskFill));
    return hn::And(hn::Le(t, limit), hn::Le(b, limit));
}

/// Finite on both sides, and not mask fill.
template<typename Vector>
HWY_INLINE auto isLive(Vector t, Vector b)
{
    return hn::AndNot(isFillOnBothSides(t, b), hn::And(hn::IsFinite(t), hn::IsFinite(b)));
}

template<typename Vector>
HWY_INLINE auto isWithinTolerance(Vector t, Vector b, Vector relative, Vector absolute)
{
    return hn::Le(hn::Abs(hn::Sub(t, b)), hn::MulAdd(hn::Abs(b), relative, absolute));
}

/// Whether every element is live and within the tolerance. If so, it sets the extremes in @p totals.
template<typename Real>
bool screenBlock(const PaddedBlock<Real> &block, ElementTolerance tolerance, OutlierTotals &totals)
{
    const Tag<Real> reals;
    const auto relative = hn::Set(reals, static_cast<Real>(tolerance.relative));
    const auto absolute = hn::Set(reals, static_cast<Real>(tolerance.absolute));
    auto targetMin = hn::LoadU(reals, block.target), targetMax = targetMin;
    auto benchMin = hn::LoadU(reals, block.bench), benchMax = benchMin;
    auto areWithin = hn::Eq(relative, relative);
    for (std::size_t index = 0; index < block.count; index += hn::Lanes(reals)) {
        const auto t = hn::LoadU(reals, block.target + index);
        const auto b = hn::LoadU(reals, block.bench + index);
        areWithin = hn::And(areWithin, isWithinTolerance(t, b, relative, absolute));
        targetMin = hn::Min(targetMin, t);
        targetMax = hn::Max(targetMax, t);
        benchMin = hn::Min(benchMin, b);
        benchMax = hn::Max(benchMax, b);
    }
    if (!hn::AllTrue(reals, hn::And(areWithin, hn::And(isLive(targetMin, benchMin), isLive(targetMax, benchMax)))))
        return false;
    totals.target = {computeMinimum(targetMin), computeMaximum(targetMax)};
    totals.bench = {computeMinimum(benchMin), computeMaximum(benchMax)};
    return true;
}

template<typename Real>
SideExtremes findLiveExtremes(const Real *side, const Real *other, std::size_t count)
{
    const Tag<Real> reals;
    const auto infinity = hn::Set(reals, std::numeric_limits<Real>::infinity());
    auto minimum = infinity, maximum = hn::Neg(infinity);
    for (std::size_t index = 0; index < count; index += hn::Lanes(reals)) {
        const auto numbers = hn::LoadU(reals, side + index);
        const auto live = isLive(numbers, hn::LoadU(reals, other + index));
        minimum = hn::Min(minimum, hn::IfThenElse(live, numbers, infinity));
        maximum = hn::Max(maximum, hn::IfThenElse(live, numbers, hn::Neg(infinity)));
    }
    return {computeMinimum(minimum), computeMaximum(maximum)};
}

/// Counts the outliers at the extremes of their side. The other elements of @p side and @p other are 0.
template<typename Real>
void countClipped(const Real *side, const Real *other, std::size_t count, SideExtremes &extremes)
{
    const Tag<Real> reals;
    const auto minimum = hn::Set(reals, static_cast<Real>(extremes.minimum));
    const auto maximum = hn::Set(reals, static_cast<Real>(extremes.maximum));
    auto atMinimum = hn::Zero(hn::RebindToSigned<Tag<Real>>()), atMaximum = atMinimum;
    for (std::size_t index = 0; index < count; index += hn::Lanes(reals)) {
        const auto numbers = hn::LoadU(reals, side + index);
        const auto others = hn::LoadU(reals, other + index);
        atMinimum = countWhere(atMinimum, hn::And(hn::Eq(numbers, minimum), hn::Lt(others, numbers)));
        atMaximum = countWhere(atMaximum, hn::And(hn::Eq(numbers, maximum), hn::Gt(others, numbers)));
    }
    extremes.clippedCounts = {computeSum(atMinimum), computeSum(atMaximum)};
}

/// Copies the outliers of @p block to @p outliers, with 0 for the other elements, and returns their number.
template<typename Real>
std::int64_t extractOutliers(const PaddedBlock<Real> &block, ElementTolerance tolerance, Block<Real> &outliers,
                             std::uint8_t *flags)
{
    const Tag<Real> reals;
    const hn::Rebind<std::int32_t, Tag<Real>> words;
    const hn::Rebind<std::uint8_t, Tag<Real>> bytes;
    const auto relative = hn::Set(reals, static_cast<Real>(tolerance.relative));
    const auto absolute = hn::Set(reals, static_cast<Real>(tolerance.absolute));
    auto counts = hn::Zero(reals);
    for (std::size_t index = 0; index < block.count; index += hn::Lanes(reals)) {
        const auto t = hn::LoadU(reals, block.target + index);
        const auto b = hn::LoadU(reals, block.bench + index);
        const auto isSame = hn::Or(hn::Eq(t, b), hn::And(hn::IsNaN(t), hn::IsNaN(b)));
        const auto isAccepted = hn::And(isLive(t, b), isWithinTolerance(t, b, relative, absolute));
        const auto isRegular = hn::Or(hn::Or(isSame, isAccepted), isFillOnBothSides(t, b));
        hn::Store(hn::IfThenZeroElse(isRegular, t), reals, outliers.target + index);
        hn::Store(hn::IfThenZeroElse(isRegular, b), reals, outliers.bench + index);
        const auto ones = hn::IfThenZeroElse(isRegular, hn::Set(reals, 1));
        counts = hn::Add(counts, ones);
        if constexpr (std::is_same_v<Real, float>)
            hn::StoreU(hn::DemoteTo(bytes, hn::ConvertTo(words, ones)), bytes, flags + index);
        else
            hn::StoreU(hn::DemoteTo(bytes, hn::DemoteTo(words, ones)), bytes, flags + index);
    }
    return static_cast<std::int64_t>(computeSum(counts));
}

template<typename Real>
std::int64_t flagRealOutliers(Elements target, Elements bench, std::size_t count, ElementTolerance tolerance,
                              std::uint8_t *flags, OutlierTotals &totals)
{
    const PaddedBlock<Real> block(target, bench, count);
    OutlierTotals part;
    std::int64_t outlierCount = 0;
    if (!screenBlock(block, tolerance, part)) {
        Block<Real> outliers;
        outlierCount = extractOutliers(block, tolerance, outliers, flags);
        part.target = findLiveExtremes(block.target, block.bench, block.count);
        part.bench = findLiveExtremes(block.bench, block.target, block.count);
        if (totals.target.isReachedBy(part.target))
            countClipped(outliers.target, outliers.bench, block.count, part.target);
        if (totals.bench.isReachedBy(part.bench))
            countClipped(outliers.bench, outliers.target, block.count, part.bench);
        part.sums = sumErrors(outliers.target, outliers.bench, block.count).sums;
    }
    totals.merge(part);
    return outlierCount;
}

/// The elements that are not live are 0.
template<typename Real>
SideMoments computeSideMoments(const Real *elements, std::size_t count)
{
    const Tag<double> doubles;
    auto squares = hn::Zero(doubles), magnitudes = squares, signedSquares = squares, fourthPowers = squares,
         usedBits = squares;
    auto nonZeroCounts = hn::Zero(hn::RebindToSigned<Tag<double>>());
    for (std::size_t index = 0; index < count; index += hn::Lanes(doubles)) {
        const auto numbers = loadDoubles(elements + index);
        const auto square = hn::Mul(numbers, numbers);
        magnitudes = hn::Add(magnitudes, hn::Abs(numbers));
        signedSquares = hn::MulAdd(numbers, hn::Abs(numbers), signedSquares);
        squares = hn::Add(squares, square);
        fourthPowers = hn::MulAdd(square, square, fourthPowers);
        usedBits = hn::Or(usedBits, numbers);
        nonZeroCounts = countWhere(nonZeroCounts, hn::Ne(numbers, hn::Zero(doubles)));
    }
    SideMoments moments{computeSum(magnitudes), computeSum(signedSquares), computeSum(squares),
                        computeSum(fourthPowers), computeSum(nonZeroCounts)};
    const hn::RebindToUnsigned<Tag<double>> words;
    std::array<std::uint64_t, 8> lanes = {};
    hn::StoreU(hn::BitCast(words, usedBits), words, lanes.data());
    for (const std::uint64_t bits : lanes)
        moments.usedBits |= bits;
    return moments;
}

/// Adds the elements from @p first up to @p last, which lie in one row.
template<typename Real>
void accumulateRowErrors(const Block<Real> &live, std::size_t first, std::size_t last, FactorFit &rowFit,
                         MomentEvidence &moments)
{
    const Tag<double> doubles;
    auto errorTimesBench = hn::Zero(doubles), benchSquares = errorTimesBench, squares = errorTimesBench,
         fourthPowers = errorTimesBench;
    for (; first + hn::Lanes(doubles) <= last; first += hn::Lanes(doubles)) {
        const auto b = loadDoubles(live.bench + first);
        const auto error = hn::Sub(loadDoubles(live.target + first), b);
        const auto square = hn::Mul(error, error);
        errorTimesBench = hn::MulAdd(error, b, errorTimesBench);
        benchSquares = hn::MulAdd(b, b, benchSquares);
        squares = hn::Add(squares, square);
        fourthPowers = hn::MulAdd(square, square, fourthPowers);
    }
    rowFit.errorTimesBench += computeSum(errorTimesBench);
    rowFit.benchSquares += computeSum(benchSquares);
    moments.errorSquares += computeSum(squares);
    moments.errorFourthPowers += computeSum(fourthPowers);
    for (; first < last; ++first) {
        const double error = static_cast<double>(live.target[first]) - live.bench[first];
        rowFit.add(error, live.bench[first]);
        moments.errorSquares += error * error;
        moments.errorFourthPowers += error * error * error * error;
    }
}

template<typename Real>
void accumulateRealMoments(Elements target, Elements bench, std::size_t count, std::size_t rowEnd,
                           std::size_t rowLength, FactorFit &rowFit, MomentEvidence &moments)
{
    const Tag<Real> reals;
    const PaddedBlock<Real> block(target, bench, count);
    Block<Real> live;
    for (std::size_t index = 0; index < block.count; index += hn::Lanes(reals)) {
        const auto t = hn::LoadU(reals, block.target + index);
        const auto b = hn::LoadU(reals, block.bench + index);
        const auto mask = isLive(t, b);
        hn::Store(hn::IfThenElseZero(mask, t), reals, live.target + index);
        hn::Store(hn::IfThenElseZero(mask, b), reals, live.bench + index);
    }
    moments.target.merge(computeSideMoments(live.target, block.count));
    moments.bench.merge(computeSideMoments(live.bench, block.count));
    for (std::size_t first = 0; first < count; first = std::exchange(rowEnd, rowEnd + rowLength)) {
        accumulateRowErrors(live, first, std::min(rowEnd, count), rowFit, moments);
        if (rowEnd <= count)
            moments.explainedByRowFactors += std::exchange(rowFit, {}).computeExplainedSquares();
    }
}

} // namespace

std::int64_t flagOutlierVectors(Elements target, Elements bench, std::size_t count, ElementTolerance tolerance,
                                std::uint8_t *flags, OutlierTotals &totals)
{
    const auto flag
        = fitsFloat(target.dtype) && fitsFloat(bench.dtype) ? flagRealOutliers<float> : flagRealOutliers<double>;
    return flag(target, bench, count, tolerance, flags, totals);
}

void accumulateMomentVectors(Elements target, Elements bench, std::size_t count, std::size_t firstRowLength,
                             std::size_t rowLength, FactorFit &rowFit, MomentEvidence &moments)
{
    const auto accumulate = fitsFloat(target.dtype) && fitsFloat(bench.dtype) ? accumulateRealMoments<float>
                                                                              : accumulateRealMoments<double>;
    accumulate(target, bench, count, firstRowLength, rowLength, rowFit, moments);
}

} // namespace driftscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace driftscope {

HWY_EXPORT(flagOutlierVectors);
HWY_EXPORT(accumulateMomentVectors);

std::int64_t flagOutliers(Elements target, Elements bench, std::size_t count, ElementTolerance tolerance,
                          std::span<std::uint8_t, kernelBlockSize> flags, OutlierTotals &totals)
{
    return HWY_DYNAMIC_DISPATCH(flagOutlierVectors)(target, bench, count, tolerance, flags.data(), totals);
}

void accumulateMoments(Elements target, Elements bench, std::size_t count, std::int64_t firstRowLength,
                       std::int64_t rowLength, FactorFit &rowFit, MomentEvidence &moments)
{
    HWY_DYNAMIC_DISPATCH(accumulateMomentVectors)
    (target, bench, count, static_cast<std::size_t>(firstRowLength), static_cast<std::size_t>(rowLength), rowFit,
     moments);
}

} // namespace driftscope
#endif
