// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/Diagnostic.h"
#include "compare/reference/tensor/Tape.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace driftscope::reference {
namespace {

/// Calls @p visit with the storage offset that each of @p indices addresses along @p axis of @p indexed, and with the
/// offset of the same position in @p dense, which has the shape of @p indices.
template<typename Visitor>
void visitIndexedElements(const Tensor &indexed, int axis, const Tensor &indices, const Layout &dense, Visitor visit)
{
    const Layout &source = indexed.data().layout;
    requireShapes(indices.rank() == indexed.rank(), source.shape, indices.shape());
    for (int other = 0; other < indexed.rank(); ++other)
        requireShapes(other == axis || indices.size(other) <= source.shape[other], source.shape, indices.shape());
    Layout base{indices.shape(), source.strides, source.offset};
    base.strides[axis] = 0;
    const std::int64_t axisStride = source.strides[axis], axisSize = source.shape[axis];
    const double *indexElements = getStorageElements(indices);
    for (RunIterator run({&base, &indices.data().layout, &dense}); run.advance();) {
        for (std::int64_t step = 0, length = run.length(); step < length; ++step) {
            const double index = indexElements[run.offset(1) + step * run.stride(1)];
            if (!(index >= 0 && index < static_cast<double>(axisSize)))
                throw Error(
                    {}, TranslatableMessage::tr("Index %1 is out of range for size %2.").arg(index, 12).arg(axisSize));
            visit(run.offset(0) + step * run.stride(0) + static_cast<std::int64_t>(index) * axisStride,
                  run.offset(2) + step * run.stride(2));
        }
    }
}

Tensor gatherElements(const Tensor &input, int axis, const Tensor &indices)
{
    Tensor values = Tensor::allocate(indices.shape(), input.dtype());
    const double *source = getStorageElements(input);
    double *target = getStorageElements(values);
    visitIndexedElements(input, axis, indices, values.data().layout,
                         [=](std::int64_t indexed, std::int64_t dense) { target[dense] = source[indexed]; });
    return values;
}

Tensor scatterElements(const Tensor &input, int axis, const Tensor &indices, const Tensor &source, ScatterMode mode)
{
    Tensor values = Tensor::allocate(input.shape(), input.dtype());
    double *target = getStorageElements(values);
    copyElements(input, target, values.data().layout);
    const double *elements = getStorageElements(source);
    visitIndexedElements(values, axis, indices, broadcastLayout(source.data().layout, indices.shape()),
                         [=](std::int64_t indexed, std::int64_t dense) {
                             target[indexed] = (mode == ScatterMode::Add ? target[indexed] : 0) + elements[dense];
                         });
    return values;
}

/// How many of @p indices address the same element, at most.
std::int64_t countRepeatedIndices(const Tensor &input, int axis, Tensor indices)
{
    const EvaluationScope scope = suspendTracking();
    if (indices.elementCount() == 0)
        return 0;
    for (int other = 0; other < indices.rank(); ++other) {
        if (other != axis && indices.data().layout.strides[other] == 0)
            indices = slice(indices, other, 0, 1);
    }
    Sizes shape = indices.shape();
    shape[axis] = input.size(axis);
    const Tensor counts = scatterElements(makeFull(shape, 0), axis, indices, 1, ScatterMode::Add);
    return saturateInteger(getNumber(amax(flatten(counts), {0})));
}

/// Broadcasts the vector @p indices along @p axis, over the other axes of @p input.
Tensor expandIndices(const Tensor &input, int axis, const Tensor &indices)
{
    Sizes shape = input.shape();
    shape[axis] = indices.elementCount();
    return expand(alignToAxis(indices, axis, input.rank()), shape);
}

} // namespace

Tensor gather(const Tensor &input, std::int64_t axis, const Tensor &indices)
{
    const int index = normalizeAxis(axis, input.rank());
    const auto computeVariance = [&] { return gatherElements(getVariance(input), index, indices); };
    const auto computeGradient = [shape = input.shape(), index, indices](const Tensor &gradient, std::size_t) {
        return scatter(makeFull(shape, 0, gradient.dtype()), index, indices, gradient, ScatterMode::Add);
    };
    return deriveTensor(gatherElements(input, index, indices), {{input}, false, 1, computeVariance, computeGradient});
}

Tensor selectIndices(const Tensor &input, std::int64_t axis, const Tensor &indices)
{
    const int index = normalizeAxis(axis, input.rank());
    return unflatten(gather(input, index, expandIndices(input, index, indices)), index, indices.shape());
}

Tensor scatter(const Tensor &input, std::int64_t axis, const Tensor &indices, const Tensor &source, ScatterMode mode)
{
    const int index = normalizeAxis(axis, input.rank());
    const Tensor values = scatterElements(input, index, indices, source, mode);
    const std::int64_t repeatCount = countRepeatedIndices(input, index, indices);
    const bool isSum = mode == ScatterMode::Add;
    if (!isSum && repeatCount > 1) {
        const Tensor stored = gatherElements(values, index, indices);
        if (isAnyNonzero(!(isEqual(stored, source) | (isNan(stored) & isNan(source)))))
            throw Error(
                {},
                TranslatableMessage::tr("A repeated index receives different values, so the result is unspecified."));
    }
    const auto computeVariance = [&] {
        const Tensor termVariance = isSum ? getVariance(source) + square(source) : getVariance(source);
        return scatterElements(getVariance(input), index, indices, termVariance, mode);
    };
    const auto computeGradient = [index, indices, isSum](const Tensor &gradient, std::size_t operand) {
        if (operand == 1)
            return gather(gradient, index, indices);
        return isSum ? gradient : scatter(gradient, index, indices, 0, ScatterMode::Assign);
    };
    return deriveTensor(values, {{input, source}, isSum, isSum ? repeatCount : 1, computeVariance, computeGradient});
}

Tensor scatterIndices(const Tensor &input, std::int64_t axis, const Tensor &indices, const Tensor &source,
                      ScatterMode mode)
{
    const int index = normalizeAxis(axis, input.rank());
    return scatter(input, index, expandIndices(input, index, indices), source, mode);
}

Tensor findNonzero(const Tensor &input)
{
    const Tensor contiguous = input.toContiguous();
    const std::span<const double> elements = contiguous.getElements();
    Sizes indices;
    for (std::int64_t index = 0; index < std::ssize(elements); ++index) {
        if (elements[index] != 0)
            indices.push_back(index);
    }
    return makeIndices(indices);
}

Tensor sortIndices(const Tensor &input, bool isDescending, std::int64_t count)
{
    const std::int64_t length = input.size(-1);
    requireShapes(count >= 0 && count <= length, input.shape(), {count});
    const Tensor rows = input.toContiguous();
    Tensor result = Tensor::allocate(joinSizes(getSizes(input, 0, input.rank() - 1), {count}), DType::Int64);
    const std::span<double> indices = result.getMutableElements();
    const double *row = rows.getElements().data();
    const auto precedes = [&row, isDescending](std::int64_t first, std::int64_t second) {
        const double smaller = row[isDescending ? second : first], larger = row[isDescending ? first : second];
        if (smaller == larger || (std::isnan(smaller) && std::isnan(larger)))
            return first < second;
        return smaller < larger || std::isnan(larger);
    };
    Sizes order(length);
    for (std::int64_t start = 0; start < std::ssize(indices); start += count, row += length) {
        std::iota(order.begin(), order.end(), 0);
        if (count == length)
            std::sort(order.begin(), order.end(), precedes);
        else
            std::partial_sort(order.begin(), order.begin() + count, order.end(), precedes);
        std::copy_n(order.begin(), count, indices.begin() + start);
    }
    return result;
}

} // namespace driftscope::reference
