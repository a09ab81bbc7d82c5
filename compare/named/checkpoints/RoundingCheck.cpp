// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/named/checkpoints/RoundingCheck.h"

#include "base/Parallel.h"
#include "compare/metrics/MeasureTensors.h"
#include "compare/metrics/ValueReader.h"
#include "compare/metrics/VectorKernel.h"
#include "compare/named/checkpoints/TensorSamples.h"

#include <algorithm>
#include <atomic>
#include <cmath>

namespace driftscope {
namespace {

/// NumPy has no bfloat16, so such tensors are saved as float32. Their leading elements still show it.
DType detectEffectiveDType(const TensorReader &tensor)
{
    constexpr std::int64_t minElementCount = 16;
    if (tensor.dtype() != DType::Float32 || tensor.shape().elementCount < minElementCount)
        return tensor.dtype();
    std::vector<double> elements(static_cast<std::size_t>(std::min<std::int64_t>(tensor.shape().elementCount, 4096)));
    readAsDoubles(tensor, 0, elements);
    const auto fitsDigits = [&](int digitCount) {
        return std::ranges::all_of(elements, [&](double element) {
            int exponent = 0;
            const double significand = std::ldexp(std::frexp(element, &exponent), digitCount);
            return !std::isfinite(element) || significand == std::floor(significand);
        });
    };
    if (fitsDigits(4)) // Constants and small integers fit any dtype.
        return tensor.dtype();
    return fitsDigits(8) ? DType::BFloat16 : fitsDigits(11) ? DType::Float16 : tensor.dtype();
}

bool areAllWithin(const TensorReader &target, const TensorReader &bench, std::int64_t elementCount,
                  ConversionTolerance tolerance, const TaskContext &task)
{
    constexpr std::size_t chunkLength = 1 << 20;
    std::atomic<bool> areWithin = true;
    const auto checkBuffer = [&](std::int64_t, Elements targetElements, Elements benchElements, std::size_t count) {
        const std::size_t first
            = findClosePrefix(targetElements, benchElements, count, tolerance.relative, tolerance.absolute);
        std::vector<double> targetNumbers(count - first);
        std::vector<double> benchNumbers(count - first);
        widenElements(targetElements.from(first), targetNumbers);
        widenElements(benchElements.from(first), benchNumbers);
        if (!std::ranges::equal(targetNumbers, benchNumbers,
                                [&](double one, double other) { return tolerance.admits(one, other); }))
            areWithin = false;
    };
    parallelForSlices(static_cast<std::size_t>(elementCount), chunkLength, [&](std::size_t first, std::size_t last) {
        if (areWithin)
            forEachBuffer(target, bench, static_cast<std::int64_t>(first), static_cast<std::int64_t>(last), task,
                          checkBuffer);
    });
    return areWithin;
}

} // namespace

std::optional<DType> findRoundingDType(const TensorReader &target, const TensorReader &bench,
                                       const TensorMetrics &metrics, const TaskContext &task)
{
    const bool haveOneDType = target.dtype() == bench.dtype();
    const DType targetDType = haveOneDType ? detectEffectiveDType(target) : target.dtype();
    const DType benchDType = haveOneDType ? detectEffectiveDType(bench) : bench.dtype();
    const ConversionTolerance tolerance = getConversionTolerance(targetDType, benchDType);
    if (tolerance.relative == 0 || metrics.nonFiniteMismatchCount > 0)
        return std::nullopt;
    // The metrics settle it without a second pass, unless some elements are subnormal.
    if ((metrics.zeroBenchCount > 0 || metrics.maxRelativeError > tolerance.relative)
        && !areAllWithin(target, bench, metrics.elementCount, tolerance, task))
        return std::nullopt;
    return getTraits(targetDType).unitRoundoff > getTraits(benchDType).unitRoundoff ? targetDType : benchDType;
}

double estimateActivationTolerance(const TensorReader &target, const TensorReader &bench)
{
    constexpr double accumulatedRoundoffs = 8;
    if (!isInexact(target.dtype()) || !isInexact(bench.dtype()))
        return 0;
    const double roundoff = std::max(getTraits(detectEffectiveDType(target)).unitRoundoff,
                                     getTraits(detectEffectiveDType(bench)).unitRoundoff);
    return std::clamp(accumulatedRoundoffs * roundoff, minActivationTolerance, 0.1);
}

} // namespace driftscope
