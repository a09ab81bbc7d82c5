// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/MatrixKernel.h"
#include "compare/reference/tensor/Tape.h"

namespace driftscope::reference {
namespace {

/// The offsets of the matrices of @p input, broadcast to @p batchShape.
Layout getBatchLayout(const Tensor &input, const Sizes &batchShape)
{
    Layout layout = input.data().layout;
    layout.shape.resize(input.rank() - 2);
    layout.strides.resize(input.rank() - 2);
    return broadcastLayout(layout, batchShape);
}

StridedMatrix getMatrix(const Tensor &input, std::int64_t offset)
{
    const Sizes &strides = input.data().layout.strides;
    return {getStorageElements(input) + offset, input.size(-2), input.size(-1), strides[input.rank() - 2],
            strides.back()};
}

Tensor multiplyBatches(const Tensor &left, const Tensor &right)
{
    const Sizes batchShape = broadcastShapes(getSizes(left, 0, left.rank() - 2), getSizes(right, 0, right.rank() - 2));
    const Sizes shape = joinSizes(batchShape, {left.size(-2), right.size(-1)});
    const auto isZero = [](const Tensor &factor) {
        return factor.elementCount() == 0 || (factor.hasElements() && factor.data().values->isPlaceholder);
    };
    if (isZero(left) || isZero(right))
        return makeFull(shape, 0, promoteDTypes({left, right})).toContiguous();
    Tensor values = Tensor::allocate(shape, promoteDTypes({left, right}));
    const Layout leftBatch = getBatchLayout(left, batchShape), rightBatch = getBatchLayout(right, batchShape);
    double *product = getStorageElements(values);
    for (RunIterator run({&leftBatch, &rightBatch}); run.advance();) {
        for (std::int64_t index = 0; index < run.length(); ++index) {
            multiplyStridedMatrices(getMatrix(left, run.offset(0) + index * run.stride(0)),
                                    getMatrix(right, run.offset(1) + index * run.stride(1)), product);
            product += left.size(-2) * right.size(-1);
        }
    }
    return values;
}

} // namespace

Tensor matmul(const Tensor &left, const Tensor &right)
{
    requireShapes(left.rank() > 0 && right.rank() > 0 && left.size(-1) == right.size(right.rank() == 1 ? -1 : -2),
                  left.shape(), right.shape());
    if (right.rank() == 1)
        return squeeze(matmul(left, unsqueeze(right, 1)), -1);
    if (left.rank() == 1)
        return squeeze(matmul(unsqueeze(left, 0), right), -2);
    if (left.rank() > 2 && right.rank() == 2)
        return unflatten(matmul(flatten(left, 0, -2), right), 0, getSizes(left, 0, left.rank() - 1));
    const auto computeVariance = [&] {
        const Tensor leftSquares = square(left), rightSquares = square(right);
        const Tensor variance = multiplyBatches(leftSquares + getVariance(left), rightSquares);
        return right.data().variances ? variance + multiplyBatches(leftSquares, getVariance(right)) : variance;
    };
    const auto computeGradient = [left, right](const Tensor &gradient, std::size_t operand) {
        return operand == 0 ? matmul(gradient, transpose(right)) : matmul(transpose(left), gradient);
    };
    return deriveTensor(multiplyBatches(left, right),
                        {{left, right}, true, left.size(-1), computeVariance, computeGradient});
}

} // namespace driftscope::reference
