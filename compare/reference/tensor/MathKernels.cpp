// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/tensor/MathKernels.h"

#include <cmath>

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "compare/reference/tensor/MathKernels.cpp"
#include <hwy/foreach_target.h>

#include "compare/metrics/VectorBlocks-inl.h"

#include <hwy/contrib/math/math-inl.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace driftscope::reference::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using MathTag = hn::CappedTag<double, 8>;

/// Highway's functions are not defined for NaN, or near an overflow.
constexpr double maxExponent = 700;

template<MathFunction function>
void applyToScalars(const double *input, double *result, std::size_t count)
{
    for (std::size_t index = 0; index < count; ++index) {
        if constexpr (function == MathFunction::Exp)
            result[index] = std::exp(input[index]);
        else if constexpr (function == MathFunction::Sigmoid)
            result[index] = 1 / (1 + std::exp(-input[index]));
        else
            result[index] = std::tanh(input[index]);
    }
}

template<MathFunction function>
void applyToVectors(const double *input, double *result, std::size_t count)
{
    const MathTag tag;
    const std::size_t laneCount = hn::Lanes(tag);
    const auto one = hn::Set(tag, 1);
    const auto minExponent = hn::Set(tag, -1001); // The exponential is 0 from here on, and no conversion overflows.
    std::size_t index = 0;
    for (; index + laneCount <= count; index += laneCount) {
        const auto x = hn::LoadU(tag, input + index);
        const auto exponent = function == MathFunction::Exp ? x
            : function == MathFunction::Sigmoid             ? hn::Neg(x)
                                                            : hn::Abs(hn::Add(x, x));
        if (!hn::AllTrue(tag, hn::Le(exponent, hn::Set(tag, maxExponent)))) {
            applyToScalars<function>(input + index, result + index, laneCount);
        } else if constexpr (function == MathFunction::Tanh) {
            hn::StoreU(hn::Tanh(tag, x), tag, result + index);
        } else {
            // Masked scores are replaced, because an underflow takes a slow path on some processors.
            const auto isZero = hn::Le(exponent, minExponent);
            const auto power = hn::IfThenZeroElse(isZero, hn::Exp(tag, hn::IfThenZeroElse(isZero, exponent)));
            hn::StoreU(function == MathFunction::Exp ? power : hn::Div(one, hn::Add(one, power)), tag, result + index);
        }
    }
    applyToScalars<function>(input + index, result + index, count - index);
}

} // namespace

void applyMathVectors(MathFunction function, const double *input, double *result, std::size_t count)
{
    if (function == MathFunction::Exp)
        applyToVectors<MathFunction::Exp>(input, result, count);
    else if (function == MathFunction::Sigmoid)
        applyToVectors<MathFunction::Sigmoid>(input, result, count);
    else
        applyToVectors<MathFunction::Tanh>(input, result, count);
}

double sumPowerVectors(std::span<const double> elements, bool isSquared)
{
    using driftscope::HWY_NAMESPACE::sumPowers;
    const std::size_t vectorLength
        = elements.size() - elements.size() % hn::Lanes(driftscope::HWY_NAMESPACE::Tag<double>());
    double total
        = isSquared ? sumPowers<true>(elements.data(), vectorLength) : sumPowers<false>(elements.data(), vectorLength);
    for (const double element : elements.subspan(vectorLength))
        total += isSquared ? element * element : element;
    return total;
}

double findVectorMaximum(const double *elements, std::size_t count)
{
    const MathTag tag;
    const std::size_t laneCount = hn::Lanes(tag);
    auto maxima = hn::Set(tag, -HUGE_VAL);
    auto isNan = hn::IsNaN(maxima);
    std::size_t index = 0;
    for (; index + laneCount <= count; index += laneCount) {
        const auto vector = hn::LoadU(tag, elements + index);
        maxima = hn::Max(maxima, vector);
        isNan = hn::Or(isNan, hn::IsNaN(vector));
    }
    double maximum = hn::AllFalse(tag, isNan) ? hn::GetLane(hn::MaxOfLanes(tag, maxima)) : NAN;
    for (; index < count; ++index)
        maximum = selectLarger(maximum, elements[index]);
    return maximum;
}

} // namespace driftscope::reference::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace driftscope::reference {

HWY_EXPORT(applyMathVectors);
HWY_EXPORT(findVectorMaximum);
HWY_EXPORT(sumPowerVectors);

double sumElements(std::span<const double> elements)
{
    return HWY_DYNAMIC_DISPATCH(sumPowerVectors)(elements, false);
}

double sumSquares(std::span<const double> elements)
{
    return HWY_DYNAMIC_DISPATCH(sumPowerVectors)(elements, true);
}

double findMaximum(std::span<const double> elements)
{
    return HWY_DYNAMIC_DISPATCH(findVectorMaximum)(elements.data(), elements.size());
}

void applyMathFunction(MathFunction function, const double *input, double *result, std::size_t count)
{
    HWY_DYNAMIC_DISPATCH(applyMathVectors)(function, input, result, count);
}

} // namespace driftscope::reference
#endif
