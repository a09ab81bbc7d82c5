// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/VectorKernel.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/metrics/VectorKernel.cpp"
#include <hwy/foreach_target.h>

#include "compare/metrics/VectorBlocks-inl.h"

HWY_BEFORE_NAMESPACE();
namespace driftscope::HWY_NAMESPACE {
namespace {

/// Measures a block as if every element were finite and none were mask fill.
template<typename Real>
void measureFinite(const Real *target, const Real *bench, std::size_t count, TensorMetrics &metrics)
{
    const Tag<Real> reals;
    const ErrorSums errors = sumErrors(target, bench, count);
    metrics.all = metrics.live = errors.sums;
    metrics.errorSum = errors.errorSum;
    metrics.maxAbsoluteError = errors.maxAbsoluteError;

    auto maxRelative = hn::Zero(reals);
    auto withinOne = hn::Zero(hn::RebindToSigned<Tag<Real>>()), withinFive = withinOne, zeroBench = withinOne,
         differing = withinOne;
    for (std::size_t index = 0; index < count; index += hn::Lanes(reals)) {
        const auto t = hn::LoadU(reals, target + index);
        const auto b = hn::LoadU(reals, bench + index);
        const auto isZero = hn::Eq(b, hn::Zero(reals));
        const auto differs = hn::Ne(t, b);
        const auto divisor = hn::Or(b, hn::IfThenElseZero(isZero, hn::Set(reals, zeroBenchDivisor<Real>)));
        const auto relative = hn::Abs(hn::Div(hn::Sub(t, b), divisor));
        maxRelative = hn::Max(maxRelative, relative);
        withinOne = countWhere(withinOne, hn::Lt(relative, hn::Set(reals, oneThousandth<Real>)));
        withinFive = countWhere(withinFive, hn::Lt(relative, hn::Set(reals, fiveThousandths<Real>)));
        zeroBench = countWhere(zeroBench, hn::And(isZero, differs));
        differing = countWhere(differing, differs);
    }
    metrics.maxRelativeError = computeMaximum(maxRelative);
    metrics.withinOneThousandth = computeSum(withinOne);
    metrics.withinFiveThousandths = computeSum(withinFive);
    metrics.zeroBenchCount = computeSum(zeroBench);
    metrics.differingCount = computeSum(differing);
    metrics.elementCount = static_cast<std::int64_t>(count);
}

/// Measures a block with NaN, infinity or mask fill, by counting those and measuring copies in which they are 0.
template<typename Real>
TensorMetrics measureSpecial(const Real *target, const Real *bench, std::size_t count, FillLimits fill)
{
    const Tag<Real> reals;
    const auto targetLimit = hn::Set(reals, static_cast<Real>(fill.target));
    const auto benchLimit = hn::Set(reals, static_cast<Real>(fill.bench));
    Block<Real> live;
    Block<Real> finite;
    auto targetNans = hn::Zero(hn::RebindToSigned<Tag<Real>>()), targetInfs = targetNans, benchNans = targetNans,
         benchInfs = targetNans, fills = targetNans, finiteFills = targetNans, unequal = targetNans,
         mismatches = targetNans;
    for (std::size_t index = 0; index < count; index += hn::Lanes(reals)) {
        const auto t = hn::LoadU(reals, target + index);
        const auto b = hn::LoadU(reals, bench + index);
        const auto isFinite = hn::And(hn::IsFinite(t), hn::IsFinite(b));
        const auto isFill = hn::And(hn::Le(t, targetLimit), hn::Le(b, benchLimit));
        const auto isSame = hn::Or(hn::Eq(t, b), hn::And(hn::IsNaN(t), hn::IsNaN(b)));
        const auto isUnequalNonFinite = hn::Not(hn::Or(isFinite, isSame));
        const auto isLive = hn::AndNot(isFill, isFinite);
        const auto isFiniteFill = hn::And(isFill, isFinite);
        targetNans = countWhere(targetNans, hn::IsNaN(t));
        benchNans = countWhere(benchNans, hn::IsNaN(b));
        targetInfs = countWhere(targetInfs, hn::IsInf(t));
        benchInfs = countWhere(benchInfs, hn::IsInf(b));
        fills = countWhere(fills, isFill);
        finiteFills = countWhere(finiteFills, isFiniteFill);
        unequal = countWhere(unequal, isUnequalNonFinite);
        mismatches = countWhere(mismatches, hn::AndNot(isFill, isUnequalNonFinite));
        hn::Store(hn::IfThenElseZero(isLive, t), reals, live.target + index);
        hn::Store(hn::IfThenElseZero(isLive, b), reals, live.bench + index);
        hn::Store(hn::IfThenElseZero(isFinite, t), reals, finite.target + index);
        hn::Store(hn::IfThenElseZero(isFinite, b), reals, finite.bench + index);
    }

    TensorMetrics metrics;
    measureFinite(finite.target, finite.bench, count, metrics);
    if (computeSum(finiteFills) > 0) {
        TensorMetrics withoutFill;
        measureFinite(live.target, live.bench, count, withoutFill);
        metrics.live = withoutFill.live;
        metrics.errorSum = withoutFill.errorSum;
    }
    metrics.targetNanCount = computeSum(targetNans);
    metrics.benchNanCount = computeSum(benchNans);
    metrics.targetInfCount = computeSum(targetInfs);
    metrics.benchInfCount = computeSum(benchInfs);
    metrics.maskedCount = computeSum(fills);
    metrics.differingCount += computeSum(unequal);
    metrics.nonFiniteMismatchCount = computeSum(mismatches);
    metrics.withinOneThousandth -= metrics.nonFiniteMismatchCount;
    metrics.withinFiveThousandths -= metrics.nonFiniteMismatchCount;
    return metrics;
}

bool mayHaveRoundedIntegers(DType dtype, double squares)
{
    return (dtype == DType::Int64 || dtype == DType::UInt64) && squares >= 0x1p106;
}

/// Whether a block with this sum of squares on the bench can hold an element that is mask fill on both sides.
bool mayHaveFill(FillLimits fill, double benchSquares)
{
    return fill.isOnBothSides() && !(fill.bench < 0 && 2 * benchSquares < fill.bench * fill.bench);
}

/// The sum of the squares of a block whose sides have the same bytes, as weights and their copies do. Nothing if they
/// differ, or if an element needs special treatment.
template<typename Real>
std::optional<double> measureIdentical(Elements target, Elements bench, std::size_t count, FillLimits fill,
                                       Real *buffer)
{
    if (target.dtype != bench.dtype
        || std::memcmp(target.bytes, bench.bytes, count * getTraits(bench.dtype).bytes) != 0)
        return std::nullopt;
    const double squares = sumPowers<true>(widen(bench, count, buffer), count);
    return std::isfinite(squares) && !mayHaveFill(fill, squares) ? std::optional(squares) : std::nullopt;
}

template<typename Real>
void accumulateBlocks(Elements target, Elements bench, std::size_t count, FillLimits fill, TensorMetrics &metrics)
{
    const std::size_t vectorCount = count - count % hn::Lanes(Tag<Real>());
    Block<Real> buffers;
    for (std::size_t first = 0; first < vectorCount; first += kernelBlockSize) {
        const std::size_t size = std::min(kernelBlockSize, vectorCount - first);
        if (const std::optional<double> squares
            = measureIdentical(target.from(first), bench.from(first), size, fill, buffers.bench)) {
            for (ProductSums *sums : {&metrics.all, &metrics.live})
                addSums({*squares, *squares, *squares, 0}, *sums);
            for (std::int64_t *counter :
                 {&metrics.elementCount, &metrics.withinOneThousandth, &metrics.withinFiveThousandths})
                *counter += static_cast<std::int64_t>(size);
            continue;
        }
        const Real *t = widen(target.from(first), size, buffers.target);
        const Real *b = widen(bench.from(first), size, buffers.bench);
        TensorMetrics part;
        measureFinite(t, b, size, part);
        if (mayHaveFill(fill, part.all.benchSquares) || !std::isfinite(part.all.errorSquares))
            part = measureSpecial(t, b, size, fill);

        if (std::isinf(part.maxRelativeError) || mayHaveRoundedIntegers(target.dtype, part.all.targetSquares)
            || mayHaveRoundedIntegers(bench.dtype, part.all.benchSquares))
            accumulateScalar(target.from(first), bench.from(first), size, fill, metrics);
        else
            merge(part, metrics);
    }
    accumulateScalar(target.from(vectorCount), bench.from(vectorCount), count - vectorCount, fill, metrics);
}

template<typename Stored>
void storeDoubles(const Stored *source, std::size_t count, double *destination)
{
    for (std::size_t index = 0; index < count; index += hn::Lanes(Tag<double>()))
        hn::StoreU(loadDoubles(source + index), Tag<double>(), destination + index);
}

} // namespace

/// Returns the number of elements that it converted.
std::size_t widenVectors(Elements elements, std::span<double> destination)
{
    const std::size_t vectorCount = destination.size() - destination.size() % hn::Lanes(Tag<float>());
    if (elements.dtype == DType::BFloat16) {
        storeDoubles(reinterpret_cast<const hwy::bfloat16_t *>(elements.bytes), vectorCount, destination.data());
        return vectorCount;
    }
    Block<float> buffers;
    for (std::size_t first = 0; first < vectorCount; first += kernelBlockSize) {
        const std::size_t size = std::min(kernelBlockSize, vectorCount - first);
        storeDoubles(widen(elements.from(first), size, buffers.target), size, &destination[first]);
    }
    return vectorCount;
}

std::size_t countCloseVectors(Elements target, Elements bench, std::size_t count, double relative, double absolute)
{
    const Tag<double> doubles;
    const std::size_t vectorCount = count - count % hn::Lanes(Tag<float>());
    Block<float> buffers;
    for (std::size_t first = 0; first < vectorCount; first += kernelBlockSize) {
        const std::size_t size = std::min(kernelBlockSize, vectorCount - first);
        const float *targets = widen(target.from(first), size, buffers.target);
        const float *benches = widen(bench.from(first), size, buffers.bench);
        auto areClose = hn::Eq(hn::Zero(doubles), hn::Zero(doubles));
        for (std::size_t index = 0; index < size; index += hn::Lanes(doubles)) {
            const auto t = loadDoubles(targets + index);
            const auto b = loadDoubles(benches + index);
            const auto limit = hn::Mul(hn::Max(hn::Abs(t), hn::Abs(b)), hn::Set(doubles, relative));
            // The excess is NaN if an element is not finite.
            const auto excess = hn::Sub(hn::Abs(hn::Sub(t, b)), hn::Max(limit, hn::Set(doubles, absolute)));
            areClose = hn::And(areClose, hn::Le(excess, hn::Zero(doubles)));
        }
        if (!hn::AllTrue(doubles, areClose))
            return first;
    }
    return vectorCount;
}

void accumulateReals(Elements target, Elements bench, std::size_t count, FillLimits fill, TensorMetrics &metrics)
{
    if (fitsFloat(target.dtype) && fitsFloat(bench.dtype))
        accumulateBlocks<float>(target, bench, count, fill, metrics);
    else
        accumulateBlocks<double>(target, bench, count, fill, metrics);
}

} // namespace driftscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace driftscope {

HWY_EXPORT(accumulateReals);
HWY_EXPORT(widenVectors);
HWY_EXPORT(countCloseVectors);

void widenElements(Elements elements, std::span<double> destination)
{
    const std::size_t widenedCount
        = fitsFloat(elements.dtype) ? HWY_DYNAMIC_DISPATCH(widenVectors)(elements, destination) : 0;
    decode(elements.from(widenedCount), destination.subspan(widenedCount));
}

std::size_t findClosePrefix(Elements target, Elements bench, std::size_t count, double relative, double absolute)
{
    return fitsFloat(target.dtype) && fitsFloat(bench.dtype)
        ? HWY_DYNAMIC_DISPATCH(countCloseVectors)(target, bench, count, relative, absolute)
        : 0;
}

void accumulate(Elements target, Elements bench, std::size_t count, FillLimits fill, TensorMetrics &metrics)
{
    if (getTraits(target.dtype).family == DTypeFamily::Complex || getTraits(bench.dtype).family == DTypeFamily::Complex)
        accumulateScalar(target, bench, count, fill, metrics);
    else
        HWY_DYNAMIC_DISPATCH(accumulateReals)(target, bench, count, fill, metrics);
}

} // namespace driftscope
#endif
