// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/tensor/Tape.h"

#include <algorithm>
#include <utility>

namespace driftscope::reference {
namespace {

Tensor replaceLayout(const Tensor &input, Layout layout)
{
    countElements(layout.shape);
    auto data = std::make_shared<TensorData>(input.data());
    data->layout = std::move(layout);
    return Tensor(std::move(data));
}

const Layout &getLayout(const Tensor &input)
{
    countElements(input.shape());
    return input.data().layout;
}

/// @p view must be the function that gave @p layout.
Tensor deriveView(const Tensor &input, Layout layout, ViewFunction view)
{
    return deriveTensor(replaceLayout(input, std::move(layout)), {.inputs = {input}, .view = std::move(view)});
}

/// Fills the strides of @p target so that it views the elements of @p source. Returns false if that needs a copy.
bool findReshapedStrides(const Layout &source, Layout &target)
{
    std::size_t sourceAxis = source.shape.size();
    std::int64_t remainingSize = 1; // of the current group of mergeable source axes
    std::int64_t stride = 1;
    for (std::size_t axis = target.shape.size(); axis-- > 0;) {
        const std::int64_t size = target.shape[axis];
        while (remainingSize % size != 0) {
            if (sourceAxis-- == 0)
                return false;
            if (source.shape[sourceAxis] == 1)
                continue;
            if (remainingSize == 1)
                stride = source.strides[sourceAxis];
            else if (source.strides[sourceAxis] != stride * remainingSize)
                return false;
            remainingSize *= source.shape[sourceAxis];
        }
        target.strides[axis] = stride;
        stride *= size;
        remainingSize /= size;
    }
    return true;
}

Tensor concatenateElements(const Tensors &inputs, int axis, const Sizes &shape)
{
    Tensor values = Tensor::allocate(shape, promoteDTypes(inputs));
    Layout target = values.data().layout;
    for (const Tensor &input : inputs) {
        target.shape[axis] = input.size(axis);
        copyElements(input, getStorageElements(values), target);
        target.offset += target.shape[axis] * target.strides[axis];
    }
    return values;
}

} // namespace

Tensor reshape(const Tensor &input, Sizes shape)
{
    const std::int64_t elementCount = countElements(input.shape());
    if (const auto inferred = std::find(shape.begin(), shape.end(), -1); inferred != shape.end()) {
        *inferred = 1;
        requireShapes(countElements(shape) > 0, input.shape(), shape);
        *inferred = elementCount / countElements(shape);
    }
    requireShapes(countElements(shape) == elementCount, input.shape(), shape);
    if (shape == input.shape())
        return input;
    Layout layout = makeRowMajorLayout(shape);
    Tensor source = input;
    if (elementCount > 0 && !findReshapedStrides(input.data().layout, layout)) {
        source = input.toContiguous();
        layout = makeRowMajorLayout(shape);
    }
    layout.offset = source.data().layout.offset;
    return attachGradient(
        replaceLayout(source, layout), {input},
        [inputShape = input.shape()](const Tensor &gradient, std::size_t) { return reshape(gradient, inputShape); });
}

Tensor flatten(const Tensor &input, std::int64_t first, std::int64_t last)
{
    if (input.rank() == 0)
        return reshape(input, {1});
    const int begin = normalizeAxis(first, input.rank()), end = normalizeAxis(last, input.rank()) + 1;
    requireShape(begin < end, input.shape());
    const Sizes leading = joinSizes(getSizes(input, 0, begin), {countElements(getSizes(input, begin, end))});
    return reshape(input, joinSizes(leading, getSizes(input, end, input.rank())));
}

Tensor unflatten(const Tensor &input, std::int64_t axis, const Sizes &sizes)
{
    const int index = normalizeAxis(axis, input.rank());
    const Sizes resolvedSizes = reshape(makeFull({input.size(index)}, 0), sizes).shape();
    const Sizes leading = joinSizes(getSizes(input, 0, index), resolvedSizes);
    return reshape(input, joinSizes(leading, getSizes(input, index + 1, input.rank())));
}

Tensor unsqueeze(const Tensor &input, std::int64_t axis)
{
    Sizes shape = input.shape();
    shape.insert(shape.begin() + normalizeAxis(axis, input.rank() + 1), 1);
    return reshape(input, shape);
}

Tensor squeeze(const Tensor &input, std::int64_t axis)
{
    Sizes shape = input.shape();
    requireShape(input.size(axis) == 1, shape);
    shape.erase(shape.begin() + normalizeAxis(axis, input.rank()));
    return reshape(input, shape);
}

Tensor alignToAxis(const Tensor &vector, std::int64_t axis, int rank)
{
    const int index = normalizeAxis(axis, rank);
    Sizes shape(rank, 1);
    shape[index] = vector.elementCount();
    return reshape(vector, shape);
}

Tensor expand(const Tensor &input, const Sizes &shape)
{
    if (shape == input.shape())
        return input;
    return attachGradient(replaceLayout(input, broadcastLayout(getLayout(input), shape)), {input},
                          [](const Tensor &gradient, std::size_t) { return gradient; });
}

Tensor permute(const Tensor &input, const Sizes &axes)
{
    requireShapes(std::ssize(axes) == input.rank(), input.shape(), axes);
    selectAxes(axes, input.rank());
    const Layout &source = getLayout(input);
    Layout layout = source;
    Sizes inverse(axes.size());
    for (int axis = 0; axis < input.rank(); ++axis) {
        const int sourceAxis = normalizeAxis(axes[axis], input.rank());
        layout.shape[axis] = source.shape[sourceAxis];
        layout.strides[axis] = source.strides[sourceAxis];
        inverse[sourceAxis] = axis;
    }
    return attachGradient(replaceLayout(input, layout), {input},
                          [inverse](const Tensor &gradient, std::size_t) { return permute(gradient, inverse); });
}

Tensor transpose(const Tensor &input, std::int64_t first, std::int64_t second)
{
    Sizes axes = listAxes(0, input.rank());
    std::swap(axes[normalizeAxis(first, input.rank())], axes[normalizeAxis(second, input.rank())]);
    return permute(input, axes);
}

Tensor moveAxis(const Tensor &input, std::int64_t source, std::int64_t destination)
{
    const int from = normalizeAxis(source, input.rank()), to = normalizeAxis(destination, input.rank());
    Sizes axes = joinSizes(listAxes(0, from), listAxes(from + 1, input.rank()));
    axes.insert(axes.begin() + to, from);
    return permute(input, axes);
}

Tensor mergeAxesToLast(const Tensor &input, const Sizes &axes)
{
    if (axes.empty())
        return unsqueeze(input, -1);
    const std::vector<bool> isMerged = selectAxes(axes, input.rank());
    Sizes keptAxes, mergedAxes;
    for (int axis = 0; axis < input.rank(); ++axis)
        (isMerged[axis] ? mergedAxes : keptAxes).push_back(axis);
    return flatten(permute(input, joinSizes(keptAxes, mergedAxes)), std::ssize(keptAxes));
}

Tensor slice(const Tensor &input, std::int64_t axis, std::int64_t start, std::int64_t count, std::int64_t step)
{
    const int index = normalizeAxis(axis, input.rank());
    Layout layout = getLayout(input);
    const std::int64_t size = layout.shape[index];
    if (start == 0 && count == size && step == 1)
        return input;
    requireShapes(count >= 0 && count <= size && start >= 0 && start <= size && step > 0 && (count <= 1 || step < size)
                      && (count == 0 || start + (count - 1) * step < size),
                  layout.shape, {start, count, step});
    layout.shape[index] = count;
    layout.offset += count > 0 ? start * layout.strides[index] : 0;
    layout.strides[index] *= count > 1 ? step : 1;
    return deriveView(input, layout, [=](const Tensor &base) { return slice(base, axis, start, count, step); });
}

Tensor select(const Tensor &input, std::int64_t axis, std::int64_t index)
{
    return squeeze(slice(input, axis, index < 0 ? index + input.size(axis) : index, 1), axis);
}

Tensor flip(const Tensor &input, std::int64_t axis)
{
    const int index = normalizeAxis(axis, input.rank());
    Layout layout = getLayout(input);
    layout.offset += std::max<std::int64_t>(layout.shape[index] - 1, 0) * layout.strides[index];
    layout.strides[index] = -layout.strides[index];
    return attachGradient(replaceLayout(input, layout), {input},
                          [axis](const Tensor &gradient, std::size_t) { return flip(gradient, axis); });
}

Tensors split(const Tensor &input, std::int64_t axis, const Sizes &sizes)
{
    Tensors parts;
    std::int64_t start = 0;
    for (const std::int64_t size : sizes) {
        parts.push_back(slice(input, axis, start, size));
        start += size;
    }
    requireShapes(start == input.size(axis), input.shape(), sizes);
    return parts;
}

Tensors splitHalves(const Tensor &input, std::int64_t axis)
{
    return split(input, axis, Sizes(2, input.size(axis) / 2));
}

Tensor slideWindow(const Tensor &input, std::int64_t axis, std::int64_t size, std::int64_t step, std::int64_t dilation)
{
    const int index = normalizeAxis(axis, input.rank());
    Layout layout = getLayout(input);
    const std::int64_t length = layout.shape[index], stride = layout.strides[index];
    requireShapes(size > 0 && size <= length && step > 0 && dilation > 0 && (size - 1) * dilation < length,
                  layout.shape, {size, step, dilation});
    layout.shape[index] = (length - (size - 1) * dilation - 1) / step + 1;
    layout.strides[index] *= layout.shape[index] > 1 ? step : 1;
    layout.shape.push_back(size);
    layout.strides.push_back(size > 1 ? stride * dilation : stride);
    return deriveView(input, layout, [=](const Tensor &base) { return slideWindow(base, axis, size, step, dilation); });
}

Tensor diagonal(const Tensor &input, std::int64_t offset, std::int64_t first, std::int64_t second)
{
    const std::vector<bool> isRemoved = selectAxes({first, second}, input.rank());
    const Layout &source = getLayout(input);
    const std::int64_t rowStride = source.strides[normalizeAxis(first, input.rank())];
    const std::int64_t columnStride = source.strides[normalizeAxis(second, input.rank())];
    const std::int64_t row = std::max<std::int64_t>(-offset, 0), column = std::max<std::int64_t>(offset, 0);
    const std::int64_t count
        = std::max<std::int64_t>(std::min(input.size(first) - row, input.size(second) - column), 0);
    Layout layout{{}, {}, source.offset + (count > 0 ? row * rowStride + column * columnStride : 0)};
    for (int axis = 0; axis < input.rank(); ++axis) {
        if (!isRemoved[axis]) {
            layout.shape.push_back(source.shape[axis]);
            layout.strides.push_back(source.strides[axis]);
        }
    }
    layout.shape.push_back(count);
    layout.strides.push_back(rowStride + columnStride);
    return deriveView(input, layout, [=](const Tensor &base) { return diagonal(base, offset, first, second); });
}

Tensor concatenate(const Tensors &inputs, std::int64_t axis)
{
    requireShape(!inputs.empty(), {0});
    const int index = normalizeAxis(axis, inputs[0].rank());
    Sizes starts{0};
    for (const Tensor &input : inputs)
        starts.push_back(starts.back() + getLayout(input).shape[normalizeAxis(index, input.rank())]);
    Sizes shape = inputs[0].shape();
    shape[index] = starts.back();
    const auto computeVariance = [&] {
        Tensors variances;
        for (const Tensor &input : inputs)
            variances.push_back(getVariance(input));
        return concatenateElements(variances, index, shape);
    };
    const auto computeGradient = [index, starts](const Tensor &gradient, std::size_t operand) {
        return slice(gradient, index, starts[operand], starts[operand + 1] - starts[operand]);
    };
    return deriveTensor(concatenateElements(inputs, index, shape),
                        {.inputs = inputs, .computeVariance = computeVariance, .computeGradient = computeGradient});
}

Tensor stack(const Tensors &inputs, std::int64_t axis)
{
    Tensors slices;
    for (const Tensor &input : inputs)
        slices.push_back(unsqueeze(input, axis));
    return concatenate(slices, axis);
}

Tensor repeatInterleave(const Tensor &input, std::int64_t axis, std::int64_t count)
{
    const int index = normalizeAxis(axis, input.rank());
    const Tensor source = unsqueeze(input, index + 1);
    Sizes shape = source.shape();
    shape[index + 1] = count;
    return flatten(expand(source, shape), index, index + 1);
}

Tensor padConstant(const Tensor &input, std::int64_t axis, std::int64_t before, std::int64_t after, double value)
{
    const int index = normalizeAxis(axis, input.rank());
    const std::int64_t start = std::max<std::int64_t>(-before, 0);
    Tensor cropped = slice(input, index, start, input.size(index) - start + std::min<std::int64_t>(after, 0));
    if (before <= 0 && after <= 0)
        return cropped;
    const auto makePadding = [&](std::int64_t width) {
        Sizes shape = input.shape();
        shape[index] = std::max<std::int64_t>(width, 0);
        return makeFull(shape, value, input.dtype());
    };
    return concatenate({makePadding(before), cropped, makePadding(after)}, index);
}

} // namespace driftscope::reference
