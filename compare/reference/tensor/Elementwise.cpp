// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/tensor/MathKernels.h"
#include "compare/reference/tensor/Tape.h"

#include <cmath>
#include <functional>
#include <numbers>

namespace driftscope::reference {
namespace {

/// The elements of one operand in one run.
struct StridedRun
{
    const double *elements;
    std::int64_t stride;
};

using UnaryKernel = std::function<void(const double *input, double *result, std::size_t count)>;
using BinaryKernel = std::function<void(StridedRun left, StridedRun right, double *result, std::int64_t count)>;

template<typename Function>
UnaryKernel makeUnaryKernel(Function function)
{
    return [function](const double *input, double *__restrict result, std::size_t count) {
        for (std::size_t index = 0; index < count; ++index)
            result[index] = function(input[index]);
    };
}

/// With @p isVectorized, the common strides get their own loops.
template<bool isVectorized, typename Function>
BinaryKernel makeBinaryKernel(Function function)
{
    return [function](StridedRun left, StridedRun right, double *__restrict result, std::int64_t count) {
        if (isVectorized && left.stride == 1 && right.stride == 1) {
            for (std::int64_t index = 0; index < count; ++index)
                result[index] = function(left.elements[index], right.elements[index]);
        } else if (isVectorized && left.stride == 1 && right.stride == 0) {
            for (std::int64_t index = 0; index < count; ++index)
                result[index] = function(left.elements[index], *right.elements);
        } else if (isVectorized && left.stride == 0 && right.stride == 1) {
            for (std::int64_t index = 0; index < count; ++index)
                result[index] = function(*left.elements, right.elements[index]);
        } else {
            for (std::int64_t index = 0; index < count; ++index)
                result[index] = function(left.elements[index * left.stride], right.elements[index * right.stride]);
        }
    };
}

DType getResultDType(const Tensors &operands, ResultKind kind)
{
    const DType promoted = kind == ResultKind::Boolean ? DType::Bool : promoteDTypes(operands);
    return kind == ResultKind::Float && !isInexact(promoted) ? DType::Float32 : promoted;
}

/// An undefined @p derivative is 1.
Tensor applyChainRule(const Tensor &gradient, const Tensor &derivative)
{
    return derivative.isDefined() ? gradient * derivative : gradient;
}

Tensor applyUnaryKernel(const Tensor &input, const UnaryKernel &kernel, ResultKind kind, UnaryDerivative derivative)
{
    const Tensor source = input.toContiguous();
    Tensor values = Tensor::allocate(input.shape(), getResultDType({input}, kind));
    kernel(source.getElements().data(), values.getMutableElements().data(), source.getElements().size());
    const auto computeVariance = [&] {
        return derivative != nullptr && source.data().variances
            ? propagateVariance(getVariance(source), derivative(source, values))
            : Tensor(0);
    };
    const Tensor result = deriveTensor(
        values,
        {.inputs = {detach(input)}, .isRounded = kind != ResultKind::Exact, .computeVariance = computeVariance});
    return attachGradient(result, {input}, [source, result, derivative](const Tensor &gradient, std::size_t) {
        return derivative != nullptr ? gradient * derivative(source, result) : makeFull(gradient.shape(), 0);
    });
}

Tensor applyBinaryKernel(const Tensor &left, const Tensor &right, const BinaryKernel &kernel, ResultKind kind,
                         BinaryDerivative derivative)
{
    const Tensors operands{left, right};
    const Sizes shape = broadcastShapes(left.shape(), right.shape());
    const Tensor values = Tensor::allocate(shape, getResultDType(operands, kind));
    const Layout leftLayout = broadcastLayout(left.data().layout, shape);
    const Layout rightLayout = broadcastLayout(right.data().layout, shape);
    const double *leftElements = getStorageElements(left), *rightElements = getStorageElements(right);
    double *resultElements = getStorageElements(values);
    for (RunIterator run({&values.data().layout, &leftLayout, &rightLayout}); run.advance();) {
        kernel({leftElements + run.offset(1), run.stride(1)}, {rightElements + run.offset(2), run.stride(2)},
               resultElements + run.offset(0), run.length());
    }
    const auto computeVariance = [&] {
        Tensor total = 0;
        for (std::size_t operand = 0; derivative != nullptr && operand < operands.size(); ++operand) {
            const Tensor variance = getVariance(operands[operand]);
            if (!operands[operand].data().variances && !(variance.rank() == 0 && getNumber(variance) != 0))
                continue;
            const Tensor slope = derivative(left, right, values, operand);
            total = total + (slope.isDefined() ? propagateVariance(variance, slope) : variance);
        }
        return total;
    };
    const Tensor result = deriveTensor(values,
                                       {.inputs = {detach(left), detach(right)},
                                        .isRounded = kind != ResultKind::Exact,
                                        .computeVariance = computeVariance});
    return attachGradient(
        result, operands, [left, right, result, derivative](const Tensor &gradient, std::size_t operand) {
            return derivative != nullptr ? applyChainRule(gradient, derivative(left, right, result, operand))
                                         : makeFull(gradient.shape(), 0);
        });
}

template<typename Predicate>
Tensor compareElements(const Tensor &left, const Tensor &right, Predicate predicate)
{
    const auto function = [predicate](double first, double second) { return predicate(first, second) ? 1.0 : 0.0; };
    return applyBinaryKernel(left, right, makeBinaryKernel<true>(function), ResultKind::Boolean, nullptr);
}

Tensor selectElements(const Tensor &condition, const Tensor &ifTrue, const Tensor &ifFalse)
{
    const Sizes shape = broadcastShapes(condition.shape(), broadcastShapes(ifTrue.shape(), ifFalse.shape()));
    Tensor values = Tensor::allocate(shape, promoteDTypes({ifTrue, ifFalse}));
    const Layout conditionLayout = broadcastLayout(condition.data().layout, shape);
    const Layout trueLayout = broadcastLayout(ifTrue.data().layout, shape);
    const Layout falseLayout = broadcastLayout(ifFalse.data().layout, shape);
    const double *conditions = getStorageElements(condition);
    const double *trueElements = getStorageElements(ifTrue), *falseElements = getStorageElements(ifFalse);
    double *result = getStorageElements(values);
    for (RunIterator run({&conditionLayout, &trueLayout, &falseLayout}); run.advance(); result += run.length()) {
        const StridedRun mask{conditions + run.offset(0), run.stride(0)};
        const StridedRun first{trueElements + run.offset(1), run.stride(1)};
        const StridedRun second{falseElements + run.offset(2), run.stride(2)};
        for (std::int64_t index = 0, length = run.length(); index < length; ++index) {
            // A table lookup, because a branch on a random mask is mispredicted half of the time.
            const double choices[] = {second.elements[index * second.stride], first.elements[index * first.stride]};
            result[index] = choices[mask.elements[index * mask.stride] != 0 ? 1 : 0];
        }
    }
    return values;
}

Tensor differentiatePower(const Tensor &base, const Tensor &exponent, const Tensor &result, std::size_t operand)
{
    if (operand == 1)
        return where(isEqual(base, 0) & (exponent >= 0), 0, result * log(base));
    if (exponent.rank() > 0)
        return where(isEqual(exponent, 0), 0, exponent * pow(base, exponent - 1));
    const double number = getNumber(exponent);
    return number == 0 ? Tensor(0) : number * pow(base, number - 1);
}

} // namespace

Tensor mapElements(const Tensor &input, double (*function)(double), ResultKind kind, UnaryDerivative derivative)
{
    return applyUnaryKernel(input, makeUnaryKernel(function), kind, derivative);
}

Tensor mapElements(const Tensor &left, const Tensor &right, double (*function)(double, double), ResultKind kind,
                   BinaryDerivative derivative)
{
    return applyBinaryKernel(left, right, makeBinaryKernel<false>(function), kind, derivative);
}

Tensor propagateVariance(const Tensor &variance, const Tensor &derivative)
{
    const auto function = [](double scale, double slope) {
        const double product = scale * slope * slope;
        return scale == 0 || slope == 0 ? 0 : product;
    };
    return applyBinaryKernel(variance, derivative, makeBinaryKernel<true>(function), ResultKind::Exact, nullptr);
}

Tensor operator+(const Tensor &left, const Tensor &right)
{
    return applyBinaryKernel(left, right, makeBinaryKernel<true>(std::plus<>()), ResultKind::Rounded,
                             [](const Tensor &, const Tensor &, const Tensor &, std::size_t) { return Tensor(); });
}

Tensor operator-(const Tensor &left, const Tensor &right)
{
    return applyBinaryKernel(left, right, makeBinaryKernel<true>(std::minus<>()), ResultKind::Rounded,
                             [](const Tensor &, const Tensor &, const Tensor &, std::size_t operand) {
                                 return operand == 0 ? Tensor() : Tensor(-1);
                             });
}

Tensor operator*(const Tensor &left, const Tensor &right)
{
    return applyBinaryKernel(left, right, makeBinaryKernel<true>(std::multiplies<>()), ResultKind::Rounded,
                             [](const Tensor &first, const Tensor &second, const Tensor &, std::size_t operand) {
                                 return operand == 0 ? second : first;
                             });
}

Tensor operator/(const Tensor &left, const Tensor &right)
{
    return applyBinaryKernel(left, right, makeBinaryKernel<true>(std::divides<>()), ResultKind::Float,
                             [](const Tensor &, const Tensor &divisor, const Tensor &quotient, std::size_t operand) {
                                 return operand == 0 ? 1 / divisor : quotient / -divisor;
                             });
}

Tensor operator-(const Tensor &input)
{
    if (input.data().isNumber && input.rank() == 0)
        return Tensor::fromNumber(-getNumber(input), input.dtype());
    return applyUnaryKernel(input, makeUnaryKernel(std::negate<>()), ResultKind::Exact,
                            [](const Tensor &, const Tensor &) { return Tensor(-1); });
}

Tensor operator<(const Tensor &left, const Tensor &right)
{
    return compareElements(left, right, std::less<>());
}

Tensor operator<=(const Tensor &left, const Tensor &right)
{
    return compareElements(left, right, std::less_equal<>());
}

Tensor operator>(const Tensor &left, const Tensor &right)
{
    return right < left;
}

Tensor operator>=(const Tensor &left, const Tensor &right)
{
    return right <= left;
}

Tensor operator&(const Tensor &left, const Tensor &right)
{
    return compareElements(left, right, [](double first, double second) { return first != 0 && second != 0; });
}

Tensor operator|(const Tensor &left, const Tensor &right)
{
    return compareElements(left, right, [](double first, double second) { return first != 0 || second != 0; });
}

Tensor operator!(const Tensor &input)
{
    return isEqual(input, 0);
}

Tensor isEqual(const Tensor &left, const Tensor &right)
{
    return compareElements(left, right, std::equal_to<>());
}

Tensor isNan(const Tensor &input)
{
    return compareElements(input, input, std::not_equal_to<>());
}

Tensor isFinite(const Tensor &input)
{
    return applyUnaryKernel(input, makeUnaryKernel([](double x) { return std::isfinite(x) ? 1.0 : 0.0; }),
                            ResultKind::Boolean, nullptr);
}

Tensor where(const Tensor &condition, const Tensor &ifTrue, const Tensor &ifFalse)
{
    const auto computeVariance = [&] { return selectElements(condition, getVariance(ifTrue), getVariance(ifFalse)); };
    const auto computeGradient = [condition](const Tensor &gradient, std::size_t operand) {
        return operand == 0 ? where(condition, gradient, 0) : where(condition, 0, gradient);
    };
    return deriveTensor(
        selectElements(condition, ifTrue, ifFalse),
        {.inputs = {ifTrue, ifFalse}, .computeVariance = computeVariance, .computeGradient = computeGradient});
}

Tensor fillMasked(const Tensor &input, const Tensor &mask, const Tensor &value)
{
    return relabelDType(where(mask, value, input), input.dtype());
}

Tensor clamp(const Tensor &input, const Tensor &lower, const Tensor &upper)
{
    const Tensor raised = lower.isDefined() ? where((input < lower) | isNan(lower), lower, input) : input;
    return upper.isDefined() ? where((raised > upper) | isNan(upper), upper, raised) : raised;
}

Tensor pow(const Tensor &base, const Tensor &exponent)
{
    const auto apply = [&](const BinaryKernel &kernel) {
        return applyBinaryKernel(base, exponent, kernel, ResultKind::Rounded, differentiatePower);
    };
    const double number = exponent.elementCount() == 1 ? getNumber(exponent) : 0;
    if (number == 1)
        return apply(makeBinaryKernel<true>([](double x, double) { return x; }));
    if (number == 2)
        return apply(makeBinaryKernel<true>([](double x, double) { return x * x; }));
    if (number == 3)
        return apply(makeBinaryKernel<true>([](double x, double) { return x * x * x; }));
    return apply(makeBinaryKernel<false>([](double x, double y) { return std::pow(x, y); }));
}

Tensor abs(const Tensor &input)
{
    return applyUnaryKernel(input, makeUnaryKernel([](double x) { return std::abs(x); }), ResultKind::Exact,
                            [](const Tensor &x, const Tensor &) { return sign(x); });
}

Tensor sign(const Tensor &input)
{
    return mapElements(input, [](double x) { return (x > 0 ? 1.0 : 0.0) - (x < 0 ? 1.0 : 0.0); });
}

Tensor floor(const Tensor &input)
{
    return mapElements(input, [](double x) { return std::floor(x); });
}

Tensor round(const Tensor &input)
{
    return mapElements(input, [](double x) { return std::rint(x); });
}

Tensor square(const Tensor &input)
{
    return applyUnaryKernel(input, makeUnaryKernel([](double x) { return x * x; }), ResultKind::Rounded,
                            [](const Tensor &x, const Tensor &) { return 2 * x; });
}

Tensor sqrt(const Tensor &input)
{
    return applyUnaryKernel(input, makeUnaryKernel([](double x) { return std::sqrt(x); }), ResultKind::Float,
                            [](const Tensor &, const Tensor &y) { return 0.5 / y; });
}

Tensor rsqrt(const Tensor &input)
{
    return mapElements(
        input, [](double x) { return 1 / std::sqrt(x); }, ResultKind::Float,
        [](const Tensor &, const Tensor &y) { return -0.5 * pow(y, 3); });
}

Tensor exp(const Tensor &input)
{
    return applyUnaryKernel(input, std::bind_front(applyMathFunction, MathFunction::Exp), ResultKind::Float,
                            [](const Tensor &, const Tensor &y) { return y; });
}

Tensor expm1(const Tensor &input)
{
    return mapElements(
        input, [](double x) { return std::expm1(x); }, ResultKind::Float,
        [](const Tensor &, const Tensor &y) { return y + 1; });
}

Tensor log(const Tensor &input)
{
    return mapElements(
        input, [](double x) { return std::log(x); }, ResultKind::Float,
        [](const Tensor &x, const Tensor &) { return 1 / x; });
}

Tensor log1p(const Tensor &input)
{
    return mapElements(
        input, [](double x) { return std::log1p(x); }, ResultKind::Float,
        [](const Tensor &x, const Tensor &) { return 1 / (x + 1); });
}

Tensor sin(const Tensor &input)
{
    return mapElements(
        input, [](double x) { return std::sin(x); }, ResultKind::Float,
        [](const Tensor &x, const Tensor &) { return cos(x); });
}

Tensor cos(const Tensor &input)
{
    return mapElements(
        input, [](double x) { return std::cos(x); }, ResultKind::Float,
        [](const Tensor &x, const Tensor &) { return -sin(x); });
}

Tensor tanh(const Tensor &input)
{
    return applyUnaryKernel(input, std::bind_front(applyMathFunction, MathFunction::Tanh), ResultKind::Float,
                            [](const Tensor &, const Tensor &y) { return 1 - square(y); });
}

Tensor sigmoid(const Tensor &input)
{
    return applyUnaryKernel(input, std::bind_front(applyMathFunction, MathFunction::Sigmoid), ResultKind::Float,
                            [](const Tensor &, const Tensor &y) { return y * (1 - y); });
}

Tensor erf(const Tensor &input)
{
    return mapElements(
        input, [](double x) { return std::erf(x); }, ResultKind::Float,
        [](const Tensor &x, const Tensor &) { return 2 * std::numbers::inv_sqrtpi * exp(-square(x)); });
}

} // namespace driftscope::reference
