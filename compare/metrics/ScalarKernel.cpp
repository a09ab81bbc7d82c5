// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/ScalarKernel.h"

#include <algorithm>

namespace driftscope {
namespace {

struct PlainElement
{
    explicit PlainElement(Elements elements)
        : exact(decodeExactly(elements))
        , real(static_cast<double>(exact.real))
        , imaginary(exact.imaginary)
        , isNan(std::isnan(real) || std::isnan(imaginary))
        , isInfinite(!isNan && (std::isinf(real) || std::isinf(imaginary)))
    {
    }

    double magnitude() const { return imaginary == 0 ? std::abs(real) : std::hypot(real, imaginary); }

    ExactNumber exact;
    double real;
    double imaginary;
    bool isNan;
    bool isInfinite;
};

template<typename Real>
void addRelativeError(double error, double benchMagnitude, TensorMetrics &metrics)
{
    const Real divisor = benchMagnitude == 0 ? zeroBenchDivisor<Real> : static_cast<Real>(benchMagnitude);
    const Real relative = static_cast<Real>(error) / divisor;
    metrics.withinOneThousandth += relative < oneThousandth<Real>;
    metrics.withinFiveThousandths += relative < fiveThousandths<Real>;
    metrics.maxRelativeError = std::max(metrics.maxRelativeError, std::isinf(relative) ? error / divisor : relative);
}

template<typename Real>
void addPair(const PlainElement &target, const PlainElement &bench, FillLimits fill, TensorMetrics &metrics)
{
    const bool isMasked = target.real <= static_cast<Real>(fill.target) && bench.real <= static_cast<Real>(fill.bench);
    const bool isSame = (target.isNan && bench.isNan)
        || (target.exact.real == bench.exact.real && target.imaginary == bench.imaginary);
    ++metrics.elementCount;
    metrics.maskedCount += isMasked;
    metrics.differingCount += !isSame;

    if (target.isNan || target.isInfinite || bench.isNan || bench.isInfinite) {
        const bool agrees = isSame || isMasked;
        metrics.targetNanCount += target.isNan;
        metrics.targetInfCount += target.isInfinite;
        metrics.benchNanCount += bench.isNan;
        metrics.benchInfCount += bench.isInfinite;
        metrics.nonFiniteMismatchCount += !agrees;
        metrics.withinOneThousandth += agrees;
        metrics.withinFiveThousandths += agrees;
        return;
    }

    const auto realError = static_cast<double>(target.exact.real - bench.exact.real);
    const double imaginaryError = target.imaginary - bench.imaginary;
    const double error = imaginaryError == 0 ? std::abs(realError) : std::hypot(realError, imaginaryError);
    const ProductSums sums = {target.real * target.real + target.imaginary * target.imaginary,
                              bench.real * bench.real + bench.imaginary * bench.imaginary,
                              target.real * bench.real + target.imaginary * bench.imaginary, error * error};
    addSums(sums, metrics.all);
    if (!isMasked) {
        addSums(sums, metrics.live);
        metrics.errorSum += realError;
    }
    metrics.maxAbsoluteError = std::max(metrics.maxAbsoluteError, error);
    metrics.zeroBenchCount += bench.magnitude() == 0 && !isSame;
    addRelativeError<Real>(error, bench.magnitude(), metrics);
}

} // namespace

void addSums(const ProductSums &part, ProductSums &total)
{
    total.targetSquares += part.targetSquares;
    total.benchSquares += part.benchSquares;
    total.products += part.products;
    total.errorSquares += part.errorSquares;
}

void accumulateScalar(Elements target, Elements bench, std::size_t count, FillLimits fill, TensorMetrics &metrics)
{
    const auto isSingle = [](DType dtype) { return fitsFloat(dtype) || dtype == DType::Complex64; };
    const auto add = isSingle(target.dtype) && isSingle(bench.dtype) ? addPair<float> : addPair<double>;
    for (std::size_t index = 0; index < count; ++index)
        add(PlainElement(target.from(index)), PlainElement(bench.from(index)), fill, metrics);
}

void merge(const TensorMetrics &part, TensorMetrics &total)
{
    addSums(part.all, total.all);
    addSums(part.live, total.live);
    total.errorSum += part.errorSum;
    total.maxAbsoluteError = std::max(total.maxAbsoluteError, part.maxAbsoluteError);
    total.maxRelativeError = std::max(total.maxRelativeError, part.maxRelativeError);
    total.elementCount += part.elementCount;
    total.differingCount += part.differingCount;
    total.withinOneThousandth += part.withinOneThousandth;
    total.withinFiveThousandths += part.withinFiveThousandths;
    total.zeroBenchCount += part.zeroBenchCount;
    total.maskedCount += part.maskedCount;
    total.targetNanCount += part.targetNanCount;
    total.targetInfCount += part.targetInfCount;
    total.benchNanCount += part.benchNanCount;
    total.benchInfCount += part.benchInfCount;
    total.nonFiniteMismatchCount += part.nonFiniteMismatchCount;
}

} // namespace driftscope
