// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/tensor/Tensor.h"

#include <functional>
#include <limits>

/// The operations that reference functions are composed of. They follow PyTorch's functions of the same names, accept
/// negative axes, throw Error for invalid shapes and indices, and propagate gradients and error scales.
namespace driftscope::reference {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

// Shapes

/// Throws Error, naming the shapes, unless @p condition holds.
void requireShape(bool condition, const Sizes &shape);
void requireShapes(bool condition, const Sizes &first, const Sizes &second);
/// @p axis in [0, @p rank).
int normalizeAxis(std::int64_t axis, int rank);
/// Whether each of @p rank axes is in @p axes, which must be distinct.
std::vector<bool> selectAxes(const Sizes &axes, int rank);
/// The axes from @p begin up to but excluding @p end.
Sizes listAxes(std::int64_t begin, std::int64_t end);
/// The sizes of the axes from @p begin up to but excluding @p end.
Sizes getSizes(const Tensor &input, std::int64_t begin, std::int64_t end);
Sizes joinSizes(Sizes first, const Sizes &second);
Sizes broadcastShapes(const Sizes &first, const Sizes &second);

// Creation and conversion

Tensor makeFull(const Sizes &shape, double value, DType dtype = DType::Float64);
/// 0 to @p count - 1, as int64.
Tensor makeRange(std::int64_t count);
Tensor makeIndices(const Sizes &indices);
/// The element of a tensor that has exactly one.
double getNumber(const Tensor &input);
/// The elements in row-major order, saturated at ±2^31 so that the product of two cannot overflow.
Sizes getIntegers(const Tensor &input);
std::int64_t saturateInteger(double number);
bool isAnyNonzero(const Tensor &input);
DType promoteDTypes(const Tensors &operands);
/// Rounds the elements to @p dtype.
Tensor castTo(const Tensor &input, DType dtype);
/// Changes the dtype without rounding the elements.
Tensor relabelDType(const Tensor &input, DType dtype);
/// Relabels an integer or boolean tensor as float32.
Tensor promoteToFloat(const Tensor &input);

// Gradients

/// The gradient of input number @p operand, given that of the result. The tape sums over its broadcast axes.
using GradientRule = std::function<Tensor(const Tensor &gradient, std::size_t operand)>;
Tensor detach(const Tensor &input);
/// @p values, with @p rule replacing the derivative of the operations that computed them from @p inputs.
Tensor attachGradient(const Tensor &values, const Tensors &inputs, GradientRule rule);
/// @p function of @p inputs, which keeps no intermediate values and is evaluated again for the gradient.
Tensor checkpointFunction(Tensor (*function)(const Tensors &), const Tensors &inputs);

// Element-wise operations, with broadcasting

enum class ResultKind : std::uint8_t {
    Exact, ///< Has the operands' promoted dtype and is representable in it.
    Rounded, ///< Has the operands' promoted dtype.
    Float, ///< Rounded, and float32 for integer operands.
    Boolean,
};

using UnaryDerivative = Tensor (*)(const Tensor &input, const Tensor &result);
using BinaryDerivative = Tensor (*)(const Tensor &left, const Tensor &right, const Tensor &result, std::size_t operand);
/// A null @p derivative is zero.
Tensor mapElements(const Tensor &input, double (*function)(double), ResultKind kind = ResultKind::Exact,
                   UnaryDerivative derivative = nullptr);
Tensor mapElements(const Tensor &left, const Tensor &right, double (*function)(double, double),
                   ResultKind kind = ResultKind::Exact, BinaryDerivative derivative = nullptr);

Tensor operator+(const Tensor &left, const Tensor &right);
Tensor operator-(const Tensor &left, const Tensor &right);
Tensor operator*(const Tensor &left, const Tensor &right);
Tensor operator/(const Tensor &left, const Tensor &right);
Tensor operator-(const Tensor &input);
Tensor operator<(const Tensor &left, const Tensor &right);
Tensor operator<=(const Tensor &left, const Tensor &right);
Tensor operator>(const Tensor &left, const Tensor &right);
Tensor operator>=(const Tensor &left, const Tensor &right);
/// Logical, not bitwise.
Tensor operator&(const Tensor &left, const Tensor &right);
Tensor operator|(const Tensor &left, const Tensor &right);
Tensor operator!(const Tensor &input);
Tensor isEqual(const Tensor &left, const Tensor &right);
Tensor isNan(const Tensor &input);
Tensor isFinite(const Tensor &input);
Tensor where(const Tensor &condition, const Tensor &ifTrue, const Tensor &ifFalse);
/// @p input with @p value where @p mask is nonzero, in the dtype of @p input.
Tensor fillMasked(const Tensor &input, const Tensor &mask, const Tensor &value);
/// An undefined bound is no bound. At a bound, the gradient goes to @p input.
Tensor clamp(const Tensor &input, const Tensor &lower, const Tensor &upper);
Tensor pow(const Tensor &base, const Tensor &exponent);
Tensor abs(const Tensor &input);
Tensor sign(const Tensor &input);
Tensor floor(const Tensor &input);
Tensor round(const Tensor &input);
Tensor square(const Tensor &input);
Tensor sqrt(const Tensor &input);
Tensor rsqrt(const Tensor &input);
Tensor exp(const Tensor &input);
Tensor expm1(const Tensor &input);
Tensor log(const Tensor &input);
Tensor log1p(const Tensor &input);
Tensor sin(const Tensor &input);
Tensor cos(const Tensor &input);
Tensor tanh(const Tensor &input);
Tensor sigmoid(const Tensor &input);
Tensor erf(const Tensor &input);

// Views and data movement

/// One size may be -1.
Tensor reshape(const Tensor &input, Sizes shape);
/// Merges the axes from @p first to @p last inclusive.
Tensor flatten(const Tensor &input, std::int64_t first = 0, std::int64_t last = -1);
Tensor unflatten(const Tensor &input, std::int64_t axis, const Sizes &sizes);
Tensor unsqueeze(const Tensor &input, std::int64_t axis);
Tensor squeeze(const Tensor &input, std::int64_t axis);
/// Reshapes a vector so that it lies along @p axis of a tensor of @p rank axes.
Tensor alignToAxis(const Tensor &vector, std::int64_t axis, int rank);
Tensor expand(const Tensor &input, const Sizes &shape);
Tensor permute(const Tensor &input, const Sizes &axes);
Tensor transpose(const Tensor &input, std::int64_t first = -2, std::int64_t second = -1);
Tensor moveAxis(const Tensor &input, std::int64_t source, std::int64_t destination);
/// Merges @p axes into one, which becomes the last.
Tensor mergeAxesToLast(const Tensor &input, const Sizes &axes);
/// @p count elements from index @p start, which is not negative.
Tensor slice(const Tensor &input, std::int64_t axis, std::int64_t start, std::int64_t count, std::int64_t step = 1);
Tensor select(const Tensor &input, std::int64_t axis, std::int64_t index);
Tensor flip(const Tensor &input, std::int64_t axis);
Tensors split(const Tensor &input, std::int64_t axis, const Sizes &sizes);
/// Splits an axis of even size in two.
Tensors splitHalves(const Tensor &input, std::int64_t axis);
/// Replaces @p axis by the window index, and appends the index within the window as the last axis.
Tensor slideWindow(const Tensor &input, std::int64_t axis, std::int64_t size, std::int64_t step,
                   std::int64_t dilation = 1);
Tensor diagonal(const Tensor &input, std::int64_t offset, std::int64_t first, std::int64_t second);
Tensor concatenate(const Tensors &inputs, std::int64_t axis);
Tensor stack(const Tensors &inputs, std::int64_t axis);
/// Repeats each index of @p axis @p count times.
Tensor repeatInterleave(const Tensor &input, std::int64_t axis, std::int64_t count);
/// A negative width crops.
Tensor padConstant(const Tensor &input, std::int64_t axis, std::int64_t before, std::int64_t after, double value = 0);

/// Returns a view of its argument, without copying it.
using ViewFunction = std::function<Tensor(const Tensor &)>;
struct ViewSource
{
    ViewFunction view;
    Tensor source;
};
/// The adjoint of taking views: adds each source to its view of a zero tensor of @p shape.
Tensor accumulateViews(const Sizes &shape, const std::vector<ViewSource> &sources);

// Indexing. Indices are not negative.

Tensor gather(const Tensor &input, std::int64_t axis, const Tensor &indices);
/// Replaces @p axis by the axes of @p indices.
Tensor selectIndices(const Tensor &input, std::int64_t axis, const Tensor &indices);
enum class ScatterMode : std::uint8_t {
    Add,
    Assign, ///< Throws Error if a repeated index receives different values, since kernels may keep any of them.
};
/// @p source broadcasts to the shape of @p indices.
Tensor scatter(const Tensor &input, std::int64_t axis, const Tensor &indices, const Tensor &source, ScatterMode mode);
/// Writes the slices of @p source along @p axis to the vector @p indices.
Tensor scatterIndices(const Tensor &input, std::int64_t axis, const Tensor &indices, const Tensor &source,
                      ScatterMode mode);
/// The row-major indices of the nonzero elements.
Tensor findNonzero(const Tensor &input);
/// The indices of a stable sort of the last axis, cut to the first @p count. NaN is the largest value.
Tensor sortIndices(const Tensor &input, bool isDescending, std::int64_t count);

// Reductions. An empty list of axes reduces none.

Tensor sum(const Tensor &input, const Sizes &axes, bool keepsAxes = false);
Tensor sumAll(const Tensor &input);
Tensor sumToShape(const Tensor &input, const Sizes &shape);
Tensor mean(const Tensor &input, const Sizes &axes, bool keepsAxes = false);
/// Equal maxima share the gradient.
Tensor amax(const Tensor &input, const Sizes &axes, bool keepsAxes = false);
Tensor amin(const Tensor &input, const Sizes &axes, bool keepsAxes = false);
/// Along the last axis, result[i] = factors[i] * result[i - 1] + terms[i]. Undefined @p factors are all 1.
Tensor scanLinear(const Tensor &factors, const Tensor &terms);
Tensor logSumExp(const Tensor &input, const Sizes &axes, bool keepsAxes = false);
Tensor softmax(const Tensor &input, std::int64_t axis);
Tensor logSoftmax(const Tensor &input, std::int64_t axis);
Tensor vectorNorm(const Tensor &input, double order, const Sizes &axes, bool keepsAxes = false);
Tensor matmul(const Tensor &left, const Tensor &right);

} // namespace driftscope::reference
