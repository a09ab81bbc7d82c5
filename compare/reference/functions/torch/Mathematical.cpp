// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace driftscope::reference {
namespace {

using std::numbers::pi;

double computeDigamma(double x)
{
    if (x <= 0) {
        if (x == std::floor(x))
            return x == 0 ? std::copysign(infinity, -x) : notANumber;
        return computeDigamma(1 - x) - pi / std::tan(pi * std::remainder(x, 1.0));
    }
    double shift = 0;
    while (x < 16) {
        shift -= 1 / x;
        x += 1;
    }
    const double z = 1 / (x * x);
    return shift + std::log(x) - 0.5 / x
        - z * (1.0 / 12 - z * (1.0 / 120 - z * (1.0 / 252 - z * (1.0 / 240 - z / 132))));
}

double computeTrigamma(double x)
{
    if (x < 0)
        return std::pow(pi / std::sin(pi * std::remainder(x, 1.0)), 2) - computeTrigamma(1 - x);
    double shift = 0;
    while (x < 16) {
        shift += 1 / (x * x);
        x += 1;
    }
    const double z = 1 / (x * x);
    return shift + z / 2 + (1 + z * (1.0 / 6 - z * (1.0 / 30 - z * (1.0 / 42 - z * (1.0 / 30 - z * 5 / 66))))) / x;
}

double computeInverseErf(double y)
{
    const double tail = 1 - std::abs(y);
    if (!(tail > 0))
        return tail == 0 ? std::copysign(infinity, y) : notANumber;
    // Newton's method on log(erfc), which is concave, from a start above the root.
    const double logTail = std::log1p(-std::abs(y));
    double x = std::min(std::sqrt(-logTail), -logTail);
    for (int iteration = 0; iteration < 8; ++iteration) {
        const double logErfc = x < 1 ? std::log1p(-std::erf(x)) : std::log(std::erfc(x));
        x += (logErfc - logTail) * std::exp(logErfc + x * x) / (2 * std::numbers::inv_sqrtpi);
    }
    return std::copysign(x, y);
}

double computeLogGamma(double x)
{
    int gammaSign = 0; // std::lgamma would write a global variable.
    return lgamma_r(x, &gammaSign);
}

Tensor applyDigamma(const Tensor &input)
{
    // Kernels subtract a sum of reciprocals from digamma(10), which is about 2. The offset gives their error scale.
    constexpr double offset = 2;
    const Tensor values = mapElements(input, computeDigamma, ResultKind::Float, [](const Tensor &x, const Tensor &) {
        return mapElements(x, computeTrigamma, ResultKind::Float);
    });
    return (values - offset) + offset;
}

Tensor roundDecimals(Call &call)
{
    const Tensor input = call.getInput();
    const auto decimalCount = static_cast<double>(call.getInteger("decimals", 0));
    if (decimalCount == 0)
        return round(input);
    const double factor = std::pow(10, std::abs(decimalCount));
    const DType dtype = std::max(input.dtype(), DType::Float32);
    return relabelDType(decimalCount > 0 ? round(castTo(input * factor, dtype)) / factor
                                         : round(castTo(input / factor, dtype)) * factor,
                        input.dtype());
}

void addTranscendentalFunctions(FunctionTable &table)
{
    using enum ResultKind;
    using Value = const Tensor &;
    table.addUnary("tan", [](double x) { return std::tan(x); }, Float, [](Value, Value y) { return 1 + square(y); });
    table.addUnary(
        "asin", [](double x) { return std::asin(x); }, Float, [](Value x, Value) { return rsqrt(1 - square(x)); });
    table.addUnary(
        "acos", [](double x) { return std::acos(x); }, Float, [](Value x, Value) { return -rsqrt(1 - square(x)); });
    table.addUnary(
        "atan", [](double x) { return std::atan(x); }, Float, [](Value x, Value) { return 1 / (1 + square(x)); });
    table.addUnary(
        "sinh", [](double x) { return std::sinh(x); }, Float, [](Value x, Value) { return (exp(x) + exp(-x)) / 2; });
    table.addUnary(
        "cosh", [](double x) { return std::cosh(x); }, Float,
        [](Value x, Value) { return (expm1(x) - expm1(-x)) / 2; });
    table.addUnary(
        "asinh", [](double x) { return std::asinh(x); }, Float, [](Value x, Value) { return rsqrt(square(x) + 1); });
    table.addUnary(
        "acosh", [](double x) { return std::acosh(x); }, Float, [](Value x, Value) { return rsqrt(square(x) - 1); });
    table.addUnary(
        "atanh", [](double x) { return std::atanh(x); }, Float, [](Value x, Value) { return 1 / (1 - square(x)); });
    table.addUnary(
        "exp2", [](double x) { return std::exp2(x); }, Float, [](Value, Value y) { return y * std::numbers::ln2; });
    table.addUnary(
        "log2", [](double x) { return std::log2(x); }, Float, [](Value x, Value) { return std::numbers::log2e / x; });
    table.addUnary(
        "log10", [](double x) { return std::log10(x); }, Float,
        [](Value x, Value) { return std::numbers::log10e / x; });
    table.addUnary(
        "erfc", [](double x) { return std::erfc(x); }, Float,
        [](Value x, Value) { return -2 * std::numbers::inv_sqrtpi * exp(-square(x)); });
    table.addUnary("erfinv", computeInverseErf, Float,
                   [](Value, Value y) { return exp(square(y)) / (2 * std::numbers::inv_sqrtpi); });
    table.addUnary("lgamma", computeLogGamma, Float, [](Value x, Value) { return applyDigamma(x); });
    table.addUnary("digamma", applyDigamma);
    table.addUnary("sinc", [](Value x) {
        const Tensor angle = pi * where(!x, 1, x);
        return where(!x, 1, sin(angle) / angle);
    });
    table.add("logit", [](Call &call) {
        const double epsilon = call.getNumber("eps", -1);
        const Tensor x = epsilon < 0 ? call.getInput() : clamp(call.getInput(), epsilon, 1 - Tensor(epsilon));
        return log(x / (1 - x));
    });
}

} // namespace

void addMathematicalFunctions(FunctionTable &table)
{
    table.setIndependence(Independence::Elements);
    table.addUnary("abs", abs);
    table.addUnary("neg", [](const Tensor &x) { return -x; });
    table.addUnary("sign", sign);
    table.addUnary("sgn", sign);
    table.addUnary("floor", floor);
    table.addUnary("ceil", [](double x) { return std::ceil(x); }, ResultKind::Exact);
    table.addUnary("trunc", [](double x) { return std::trunc(x); }, ResultKind::Exact);
    table.addUnary(
        "frac", [](double x) { return x - std::trunc(x); }, ResultKind::Exact,
        [](const Tensor &, const Tensor &) { return Tensor(1); });
    table.add("round", roundDecimals);
    table.addUnary("reciprocal", [](const Tensor &x) { return 1 / x; });
    table.addUnary("square", square);
    table.addUnary("sqrt", sqrt);
    table.addUnary("rsqrt", rsqrt);
    table.addUnary("exp", exp);
    table.addUnary("expm1", expm1);
    table.addUnary("log", log);
    table.addUnary("log1p", log1p);
    table.addUnary("sin", sin);
    table.addUnary("cos", cos);
    table.addUnary("tanh", tanh);
    table.addUnary("erf", erf);
    table.addUnary("deg2rad", [](const Tensor &x) { return x * (pi / 180); });
    table.addUnary("rad2deg", [](const Tensor &x) { return x * (180 / pi); });
    addTranscendentalFunctions(table);
}

} // namespace driftscope::reference
