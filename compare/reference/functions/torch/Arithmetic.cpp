// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace driftscope::reference {
namespace {

/// 0 for a value that no integer tensor can hold, whose conversion would be undefined.
std::int64_t convertToInt64(double number)
{
    return std::abs(number) < 0x1p62 ? static_cast<std::int64_t>(number) : 0;
}

Tensor scaleOperand(Call &call, std::string_view name, const Tensor &operand)
{
    return call.getNumber(name, 1) == 1 ? operand : call.getTensor(name) * operand;
}

Tensor computeRemainder(const Tensor &left, const Tensor &right)
{
    return mapElements(
        left, right,
        [](double x, double y) {
            const double rest = std::fmod(x, y);
            return rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
        },
        ResultKind::Rounded,
        [](const Tensor &x, const Tensor &y, const Tensor &rest, std::size_t operand) {
            return operand == 0 ? Tensor(1) : round((rest - x) / y);
        });
}

Tensor computeFloorQuotient(const Tensor &left, const Tensor &right)
{
    const auto divide = [](double x, double y) {
        const double rest = std::fmod(x, y);
        return y == 0 ? x / y : std::rint((x - rest) / y) - (rest != 0 && (rest < 0) != (y < 0) ? 1 : 0);
    };
    return mapElements(left, right, divide, ResultKind::Rounded);
}

/// Kernels for 16-bit floats read a number in float32.
Tensors getDivisionOperands(Call &call)
{
    Tensors operands = getCastOperands(call, {"input", "other"});
    const DType dtype = operands[0].dtype();
    if (isInexact(dtype) && dtype < DType::Float32 && call.get("other").kind != ArgumentKind::Tensor)
        operands[1] = relabelDType(castTo(call.getTensor("other"), DType::Float32), dtype);
    return operands;
}

Tensor computeQuotient(Call &call)
{
    const std::string_view mode = call.getChoice("rounding_mode", {"", "floor", "trunc"});
    if (mode.empty()) {
        const Tensors operands = getPromotedOperands(call, {"input", "other"});
        if (call.get("input").kind != ArgumentKind::Tensor) // __rtruediv__ multiplies by the reciprocal.
            return call.markLastStepInput(1 / operands[1]) * operands[0];
        return operands[0] / operands[1];
    }
    const Tensors operands = getDivisionOperands(call);
    if (mode == "floor")
        return computeFloorQuotient(operands[0], operands[1]);
    const DType dtype = operands[0].dtype();
    const Tensor quotient = operands[0] / operands[1];
    const Tensor rounded = isInexact(dtype) ? castTo(quotient, std::max(dtype, DType::Float32)) : quotient;
    return relabelDType(mapElements(rounded, [](double x) { return std::trunc(x); }), dtype);
}

Tensor computePower(Call &call)
{
    const Tensors operands = getPromotedOperands(call, {"input", "exponent"});
    const Tensor power = pow(operands[0], operands[1]);
    return isInexact(power.dtype()) ? power : castTo(relabelDType(power, DType::Float64), power.dtype());
}

/// Equal operands share the gradient, unless @p ignoresNan.
Tensor selectLarger(const Tensor &left, const Tensor &right, bool ignoresNan)
{
    if (ignoresNan)
        return where((left >= right) | isNan(right), left, right);
    return mapElements(
        left, right, [](double x, double y) { return x > y || std::isnan(x) ? x : y; }, ResultKind::Exact,
        [](const Tensor &x, const Tensor &y, const Tensor &, std::size_t operand) {
            return where(isEqual(x, y), 0.5, !(operand == 0 ? x < y : y < x));
        });
}

Tensor computeCloseness(Call &call)
{
    const Tensor left = call.getInput(), right = call.getTensor("other");
    const DType dtype = isInexact(left.dtype()) ? left.dtype() : DType::Float32;
    const Tensor relative = castTo(abs(right * call.getNumber("rtol", 1e-5)), dtype);
    const Tensor tolerance = castTo(call.getNumber("atol", 1e-8) + relative, dtype);
    const Tensor difference = castTo(abs(left - right), dtype);
    const Tensor isClose = isEqual(left, right) | (isFinite(difference) & (difference <= tolerance));
    return call.getBoolean("equal_nan") ? isClose | (isNan(left) & isNan(right)) : isClose;
}

Tensor computeLogAddExp(const Tensor &left, const Tensor &right)
{
    const Sizes shape = broadcastShapes(left.shape(), right.shape());
    return logSumExp(stack({expand(left, shape), expand(right, shape)}, 0), {0});
}

Tensor replaceNonFinite(Call &call)
{
    const Tensor input = call.getInput();
    const double largest = getTraits(input.dtype()).largest;
    const auto replace = [&](const Tensor &values, const Tensor &mask, std::string_view name, double fallback) {
        return fillMasked(values, mask, castTo(call.getNumber(name, fallback), input.dtype()));
    };
    const Tensor withoutNan = replace(input, isNan(input), "nan", 0);
    return replace(replace(withoutNan, isEqual(input, infinity), "posinf", largest), isEqual(input, -infinity),
                   "neginf", -largest);
}

Tensor computeClamp(Call &call)
{
    const Tensors operands = getCastOperands(call, {"input", "min", "max"});
    return clamp(operands[0], operands[1], operands[2]);
}

void addBasicArithmetic(FunctionTable &table)
{
    table.add("add", [](Call &call) {
        const Tensors operands = getPromotedOperands(call, {"input", "other"});
        return operands[0] + scaleOperand(call, "alpha", operands[1]);
    });
    table.add("sub", [](Call &call) {
        const Tensors operands = getPromotedOperands(call, {"input", "other"});
        return operands[0] - scaleOperand(call, "alpha", operands[1]);
    });
    table.addBinary("mul", [](const Tensor &x, const Tensor &y) { return x * y; });
    table.add("div", computeQuotient);
    table.add("pow", computePower);
    table.add("float_power", [](Call &call) {
        return pow(relabelDType(call.getInput(), DType::Float64),
                   relabelDType(call.getTensor("exponent"), DType::Float64));
    });
    table.add("addcmul", [](Call &call) {
        return call.getInput() + scaleOperand(call, "value", call.getTensor("tensor1") * call.getTensor("tensor2"));
    });
    table.add("addcdiv", [](Call &call) {
        return call.getInput() + scaleOperand(call, "value", call.getTensor("tensor1") / call.getTensor("tensor2"));
    });
    table.add("lerp", [](Call &call) {
        return call.getInput() + call.getTensor("weight") * (call.getTensor("end") - call.getInput());
    });
    table.add("floor_divide", [](Call &call) {
        const Tensors operands = getDivisionOperands(call);
        return computeFloorQuotient(operands[0], operands[1]);
    });
    table.addExactBinary("remainder", computeRemainder);
    table.addExactBinary("fmod", [](const Tensor &left, const Tensor &right) {
        return mapElements(
            left, right, [](double x, double y) { return std::fmod(x, y); }, ResultKind::Exact,
            [](const Tensor &x, const Tensor &y, const Tensor &rest, std::size_t operand) {
                return operand == 0 ? Tensor(1) : round((rest - x) / y);
            });
    });
    table.addBinary("atan2", [](const Tensor &left, const Tensor &right) {
        return mapElements(
            left, right, [](double x, double y) { return std::atan2(x, y); }, ResultKind::Float,
            [](const Tensor &x, const Tensor &y, const Tensor &, std::size_t operand) {
                return (operand == 0 ? y : -x) / (square(x) + square(y));
            });
    });
    table.addBinary("hypot", [](const Tensor &x, const Tensor &y) { return sqrt(square(x) + square(y)); });
    table.addBinary("xlogy", [](const Tensor &x, const Tensor &y) {
        return x * log(where(isEqual(x, 0) & !isNan(y) & ((y <= 0) | !isFinite(y)), 1, y));
    });
    table.addBinary("ldexp", [](const Tensor &x, const Tensor &y) { return x * pow(2, y); });
    table.addBinary("logaddexp", computeLogAddExp);
    table.addBinary("logaddexp2", [](const Tensor &x, const Tensor &y) {
        return computeLogAddExp(x * std::log(2.0), y * std::log(2.0)) / std::log(2.0);
    });
    table.addExactBinary("copysign", [](const Tensor &left, const Tensor &right) {
        return mapElements(
            promoteToFloat(left), right, [](double x, double y) { return std::copysign(x, y); }, ResultKind::Exact,
            [](const Tensor &x, const Tensor &, const Tensor &result, std::size_t operand) {
                return operand == 0 ? sign(x) * sign(result) : Tensor(0);
            });
    });
    table.addExactBinary("maximum", [](const Tensor &x, const Tensor &y) { return selectLarger(x, y, false); });
    table.addExactBinary("minimum", [](const Tensor &x, const Tensor &y) { return -selectLarger(-x, -y, false); });
    table.addExactBinary("fmax", [](const Tensor &x, const Tensor &y) { return selectLarger(x, y, true); });
    table.addExactBinary("fmin", [](const Tensor &x, const Tensor &y) { return -selectLarger(-x, -y, true); });
    table.add("clamp", computeClamp);
    table.add("clamp_min", computeClamp);
    table.add("clamp_max", computeClamp);
    table.add("nan_to_num", replaceNonFinite);
    table.add("heaviside", [](Call &call) {
        return where(isEqual(call.getInput(), 0), call.getTensor("values"), call.getInput() > 0);
    });
}

void addComparisons(FunctionTable &table)
{
    table.addExactBinary("eq", isEqual);
    table.addExactBinary("ne", [](const Tensor &x, const Tensor &y) { return !isEqual(x, y); });
    table.addExactBinary("lt", [](const Tensor &x, const Tensor &y) { return x < y; });
    table.addExactBinary("le", [](const Tensor &x, const Tensor &y) { return x <= y; });
    table.addExactBinary("gt", [](const Tensor &x, const Tensor &y) { return x > y; });
    table.addExactBinary("ge", [](const Tensor &x, const Tensor &y) { return x >= y; });
    table.addBinary("logical_and", [](const Tensor &x, const Tensor &y) { return x & y; });
    table.addBinary("logical_or", [](const Tensor &x, const Tensor &y) { return x | y; });
    table.addBinary("logical_xor", [](const Tensor &x, const Tensor &y) { return !isEqual(!x, !y); });
    table.addUnary("logical_not", [](const Tensor &x) { return !x; });
    table.addUnary("isnan", isNan);
    table.addUnary("isfinite", isFinite);
    table.addUnary("isinf", [](const Tensor &x) { return isEqual(abs(x), infinity); });
    table.addUnary("isposinf", [](const Tensor &x) { return isEqual(x, infinity); });
    table.addUnary("isneginf", [](const Tensor &x) { return isEqual(x, -infinity); });
    table.addUnary("isreal", [](const Tensor &x) { return makeFull(x.shape(), 1, DType::Bool); });
    table.addUnary("signbit", [](double x) { return std::signbit(x) ? 1.0 : 0.0; }, ResultKind::Boolean);
    table.add("isclose", computeCloseness);
}

template<std::int64_t (*combine)(std::int64_t, std::int64_t)>
Tensor combineIntegers(const Tensor &left, const Tensor &right)
{
    return mapElements(left, right, [](double x, double y) {
        return static_cast<double>(combine(convertToInt64(x), convertToInt64(y)));
    });
}

std::int64_t combineWithAnd(std::int64_t left, std::int64_t right)
{
    return left & right;
}

std::int64_t combineWithOr(std::int64_t left, std::int64_t right)
{
    return left | right;
}

std::int64_t combineWithXor(std::int64_t left, std::int64_t right)
{
    return left ^ right;
}

std::int64_t computeCommonDivisor(std::int64_t left, std::int64_t right)
{
    return std::gcd(left, right);
}

Tensor shiftBits(const Tensor &input, const Tensor &distance, double direction)
{
    Call::require(!isAnyNonzero((distance < 0) | (distance >= 8 * getTraits(input.dtype()).bytes)), "other");
    return relabelDType(floor(input * pow(2, direction * distance)), input.dtype());
}

void addIntegerArithmetic(FunctionTable &table)
{
    table.addExactBinary("bitwise_and", combineIntegers<combineWithAnd>);
    table.addExactBinary("bitwise_or", combineIntegers<combineWithOr>);
    table.addExactBinary("bitwise_xor", combineIntegers<combineWithXor>);
    table.addUnary("bitwise_not",
                   [](const Tensor &x) { return x.dtype() == DType::Bool ? !x : relabelDType(-1 - x, x.dtype()); });
    table.addExactBinary("bitwise_left_shift", [](const Tensor &x, const Tensor &y) { return shiftBits(x, y, 1); });
    table.addExactBinary("bitwise_right_shift", [](const Tensor &x, const Tensor &y) { return shiftBits(x, y, -1); });
    table.addExactBinary("gcd", combineIntegers<computeCommonDivisor>);
    table.addExactBinary("lcm", [](const Tensor &x, const Tensor &y) {
        return relabelDType(abs(x / clamp(combineIntegers<computeCommonDivisor>(x, y), 1, {}) * y), x.dtype());
    });
}

} // namespace

void addArithmeticFunctions(FunctionTable &table)
{
    table.add("allclose", [](Call &call) { return !sumAll(!computeCloseness(call)); });
    table.add("equal", [](Call &call) {
        const Tensors operands = getCastOperands(call, {"input", "other"});
        return operands[0].shape() == operands[1].shape() ? !sumAll(!isEqual(operands[0], operands[1]))
                                                          : makeFull({}, 0, DType::Bool);
    });
    table.addUnary("is_nonzero", [](const Tensor &x) { return !!reshape(x, {}); });
    table.setIndependence(Independence::Elements);
    addBasicArithmetic(table);
    addComparisons(table);
    addIntegerArithmetic(table);
}

} // namespace driftscope::reference
