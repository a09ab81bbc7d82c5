// SPDX-License-Identifier: GPL-3.0-or-later

// What the Highway kernels share. Include it after <hwy/foreach_target.h>: it is compiled for each instruction set.
#if defined(DRIFTSCOPE_VECTOR_BLOCKS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef DRIFTSCOPE_VECTOR_BLOCKS_INL_H
#undef DRIFTSCOPE_VECTOR_BLOCKS_INL_H
#else
#define DRIFTSCOPE_VECTOR_BLOCKS_INL_H
#endif

#include "compare/metrics/Elements.h"
#include "model/Measurements.h"

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace driftscope::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template<typename Real>
using Tag = hn::CappedTag<Real, 64 / sizeof(Real)>;

template<typename Real>
struct alignas(64) Block
{
    Real target[kernelBlockSize];
    Real bench[kernelBlockSize];
};

/// Returns @p count elements as floats: in place if they already are, and otherwise in @p buffer. @p count is a
/// multiple of the lane count.
inline const float *widen(Elements elements, std::size_t count, float *HWY_RESTRICT buffer)
{
    const Tag<float> floats;
    const hn::RebindToSigned<decltype(floats)> words;
    const hn::Rebind<std::uint16_t, decltype(floats)> halves;
    const hn::Rebind<std::uint8_t, decltype(floats)> bytes;
    const auto *halfSource = reinterpret_cast<const std::uint16_t *>(elements.bytes);
    const std::size_t lanes = hn::Lanes(floats);

    if (elements.dtype == DType::Float32)
        return reinterpret_cast<const float *>(elements.bytes);
    if (elements.dtype == DType::BFloat16) {
        for (std::size_t index = 0; index < count; index += lanes) {
            const auto bits = hn::PromoteTo(words, hn::LoadU(halves, halfSource + index));
            hn::Store(hn::BitCast(floats, hn::ShiftLeft<16>(bits)), floats, buffer + index);
        }
    } else if (elements.dtype == DType::Float16) {
        // Without a conversion instruction Highway reads NaN and infinity as numbers, from 2^16 on.
        const hn::Rebind<hwy::float16_t, decltype(floats)> float16s;
        const auto *source = reinterpret_cast<const hwy::float16_t *>(elements.bytes);
        const auto exponent = hn::BitCast(floats, hn::Set(words, 0x7f800000));
        for (std::size_t index = 0; index < count; index += lanes) {
            const auto numbers = hn::PromoteTo(floats, hn::LoadU(float16s, source + index));
            const auto isSpecial = hn::Ge(hn::Abs(numbers), hn::Set(floats, 0x1p16F));
            hn::Store(hn::Or(numbers, hn::IfThenElseZero(isSpecial, exponent)), floats, buffer + index);
        }
    } else {
        const float *values = float8Values(elements.dtype).data();
        const auto *source = reinterpret_cast<const std::uint8_t *>(elements.bytes);
        for (std::size_t index = 0; index < count; index += lanes) {
            const auto codes = hn::PromoteTo(words, hn::LoadU(bytes, source + index));
            hn::Store(hn::GatherIndex(floats, values, codes), floats, buffer + index);
        }
    }
    return buffer;
}

inline const double *widen(Elements elements, std::size_t count, double *buffer)
{
    if (elements.dtype == DType::Float64)
        return reinterpret_cast<const double *>(elements.bytes);
    decode(elements, {buffer, count});
    return buffer;
}

HWY_INLINE auto loadDoubles(const double *source)
{
    return hn::LoadU(Tag<double>(), source);
}

HWY_INLINE auto loadDoubles(const float *source)
{
    return hn::PromoteTo(Tag<double>(), hn::LoadU(hn::Rebind<float, Tag<double>>(), source));
}

HWY_INLINE auto loadDoubles(const hwy::bfloat16_t *source)
{
    const hn::Rebind<std::int32_t, Tag<double>> words;
    const auto halves
        = hn::LoadU(hn::Rebind<std::uint16_t, Tag<double>>(), reinterpret_cast<const std::uint16_t *>(source));
    const auto bits = hn::ShiftLeft<16>(hn::PromoteTo(words, halves));
    return hn::PromoteTo(Tag<double>(), hn::BitCast(hn::Rebind<float, Tag<double>>(), bits));
}

// These reductions are for vectors of a Tag. An SVE vector does not know that a narrower tag limits its lanes.
template<typename Vector>
HWY_INLINE auto computeSum(Vector vector)
{
    return hn::GetLane(hn::SumOfLanes(hn::DFromV<Vector>(), vector));
}

template<typename Vector>
HWY_INLINE auto computeMaximum(Vector vector)
{
    return hn::GetLane(hn::MaxOfLanes(hn::DFromV<Vector>(), vector));
}

template<typename Vector>
HWY_INLINE auto computeMinimum(Vector vector)
{
    return hn::GetLane(hn::MinOfLanes(hn::DFromV<Vector>(), vector));
}

/// Adds 1 to the lanes of @p counts where @p mask is set.
template<typename Counts, typename Mask>
HWY_INLINE Counts countWhere(Counts counts, Mask mask)
{
    const hn::DFromV<Counts> tag;
    return hn::Sub(counts, hn::VecFromMask(tag, hn::RebindMask(tag, mask)));
}

/// Of @p count elements, which is a multiple of the lane count. Four chains hide the latency of the additions.
template<bool isSquared, typename Stored>
double sumPowers(const Stored *elements, std::size_t count)
{
    const std::size_t laneCount = hn::Lanes(Tag<double>());
    const auto one = hn::Set(Tag<double>(), 1);
    auto first = hn::Zero(Tag<double>()), second = first, third = first, fourth = first;
    std::size_t index = 0;
    for (; index + 4 * laneCount <= count; index += 4 * laneCount) {
        const auto a = loadDoubles(elements + index), b = loadDoubles(elements + index + laneCount);
        const auto c = loadDoubles(elements + index + 2 * laneCount), d = loadDoubles(elements + index + 3 * laneCount);
        first = hn::MulAdd(a, isSquared ? a : one, first);
        second = hn::MulAdd(b, isSquared ? b : one, second);
        third = hn::MulAdd(c, isSquared ? c : one, third);
        fourth = hn::MulAdd(d, isSquared ? d : one, fourth);
    }
    for (; index < count; index += laneCount) {
        const auto a = loadDoubles(elements + index);
        first = hn::MulAdd(a, isSquared ? a : one, first);
    }
    return computeSum(hn::Add(hn::Add(first, second), hn::Add(third, fourth)));
}

struct ErrorSums
{
    ProductSums sums;
    double errorSum = 0;
    double maxAbsoluteError = 0;
};

/// Of @p count pairs of elements, which is a multiple of the lane count.
template<typename Real>
HWY_INLINE ErrorSums sumErrors(const Real *target, const Real *bench, std::size_t count)
{
    const Tag<double> doubles;
    auto targetSquares = hn::Zero(doubles), benchSquares = targetSquares, products = targetSquares,
         errorSquares = targetSquares, errorSum = targetSquares, maxError = targetSquares;
    for (std::size_t index = 0; index < count; index += hn::Lanes(doubles)) {
        const auto t = loadDoubles(target + index);
        const auto b = loadDoubles(bench + index);
        const auto error = hn::Sub(t, b);
        targetSquares = hn::MulAdd(t, t, targetSquares);
        benchSquares = hn::MulAdd(b, b, benchSquares);
        products = hn::MulAdd(t, b, products);
        errorSquares = hn::MulAdd(error, error, errorSquares);
        errorSum = hn::Add(errorSum, error);
        maxError = hn::Max(maxError, hn::Abs(error));
    }
    return {{computeSum(targetSquares), computeSum(benchSquares), computeSum(products), computeSum(errorSquares)},
            computeSum(errorSum),
            computeMaximum(maxError)};
}

} // namespace driftscope::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
