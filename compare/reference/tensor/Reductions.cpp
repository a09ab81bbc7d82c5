// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/tensor/MathKernels.h"
#include "compare/reference/tensor/Tape.h"

#include <algorithm>
#include <cmath>

namespace driftscope::reference {
namespace {

/// Combines each element of @p source into the element that @p layout addresses in @p target. @p reduce gives the
/// combination of consecutive elements.
template<typename Combine, typename Reduce>
void combineElements(const Tensor &source, const Tensor &target, const Layout &layout, Combine combine, Reduce reduce)
{
    const double *sourceElements = getStorageElements(source);
    double *targetElements = getStorageElements(target);
    for (RunIterator run({&layout, &source.data().layout}); run.advance();) {
        double *__restrict to = targetElements + run.offset(0);
        const double *from = sourceElements + run.offset(1);
        const std::int64_t length = run.length(), targetStride = run.stride(0), sourceStride = run.stride(1);
        if (targetStride == 0 && sourceStride == 1) {
            *to = combine(*to, reduce(std::span(from, static_cast<std::size_t>(length))));
        } else if (targetStride == 1 && sourceStride == 1) {
            for (std::int64_t index = 0; index < length; ++index)
                to[index] = combine(to[index], from[index]);
        } else {
            for (std::int64_t index = 0; index < length; ++index)
                to[index * targetStride] = combine(to[index * targetStride], from[index * sourceStride]);
        }
    }
}

void addElements(const Tensor &source, const Tensor &target, const Layout &layout)
{
    combineElements(source, target, layout, std::plus<>(), sumElements);
}

Tensor allocateFilled(const Sizes &shape, double value, DType dtype)
{
    Tensor tensor = Tensor::allocate(shape, dtype);
    const std::span<double> elements = tensor.getMutableElements();
    std::fill(elements.begin(), elements.end(), value);
    return tensor;
}

Sizes getReducedShape(const Tensor &input, const Sizes &axes, bool keepsAxes)
{
    const std::vector<bool> isReduced = selectAxes(axes, input.rank());
    Sizes shape;
    for (int axis = 0; axis < input.rank(); ++axis) {
        if (keepsAxes || !isReduced[axis])
            shape.push_back(isReduced[axis] ? 1 : input.size(axis));
    }
    return shape;
}

std::int64_t countReducedElements(const Tensor &input, const Sizes &axes)
{
    Sizes sizes;
    for (const std::int64_t axis : axes)
        sizes.push_back(input.size(axis));
    return countElements(sizes);
}

/// The variance that @p term contributes to a sum.
Tensor computeTermVariance(const Tensor &term)
{
    return getVariance(term) + square(relabelDType(term, DType::Float64));
}

/// The number of elements of @p layout that address the same element, at most.
std::int64_t countOverlaps(const Layout &layout)
{
    const std::size_t rank = layout.shape.size();
    const auto getExtent = [&](std::size_t axis) { return std::abs(layout.strides[axis]) * (layout.shape[axis] - 1); };
    std::int64_t overlapCount = 1;
    for (std::size_t first = 0; first < rank; ++first) {
        for (std::size_t second = first + 1; second < rank; ++second) {
            const std::int64_t largerStride
                = std::max(std::abs(layout.strides[first]), std::abs(layout.strides[second]));
            if (std::min(getExtent(first), getExtent(second)) >= std::max<std::int64_t>(largerStride, 1))
                overlapCount
                    = std::min(overlapCount * std::min(layout.shape[first], layout.shape[second]), maximumElementCount);
        }
    }
    return overlapCount;
}

/// The largest finite value along @p axes, to subtract before exponentiation.
Tensor findExponentShift(const Tensor &input, const Sizes &axes)
{
    const EvaluationScope scope = suspendTracking();
    const Tensor largest = amax(input, axes, true);
    const Tensor shift = where(isFinite(largest), largest, 0);
    return Tensor::fromElements(shift.shape(), shift.getElements(), shift.dtype());
}

Tensor shiftLastAxis(const Tensor &input, std::int64_t distance)
{
    return padConstant(input, -1, distance, -distance);
}

} // namespace

Tensor accumulateViews(const Sizes &shape, const std::vector<ViewSource> &sources)
{
    Tensors inputs;
    for (const ViewSource &source : sources)
        inputs.push_back(source.source);
    const Tensor values = allocateFilled(shape, 0, promoteDTypes(inputs));
    std::vector<Layout> layouts;
    std::int64_t termCount = 1;
    for (const ViewSource &source : sources) {
        const Tensor view = source.view(values);
        requireShape(view.data().values == values.data().values, shape);
        layouts.push_back(view.data().layout);
        addElements(source.source, values, layouts.back());
        termCount = std::max(termCount, countOverlaps(layouts.back()));
    }
    const auto computeVariance = [&] {
        Tensor variance = allocateFilled(shape, 0, DType::Float64);
        for (std::size_t index = 0; index < inputs.size(); ++index)
            addElements(termCount > 1 ? computeTermVariance(inputs[index]) : getVariance(inputs[index]), variance,
                        layouts[index]);
        return variance;
    };
    const auto computeGradient
        = [sources](const Tensor &gradient, std::size_t operand) { return sources[operand].view(gradient); };
    return deriveTensor(values,
                        {inputs, termCount > 1 || inputs.size() > 1, termCount, computeVariance, computeGradient});
}

Tensor sum(const Tensor &input, const Sizes &axes, bool keepsAxes)
{
    const Sizes shape = getReducedShape(input, axes, true);
    const DType dtype = isInexact(input.dtype()) ? input.dtype() : DType::Int64;
    if (shape == input.shape())
        return reshape(relabelDType(input, dtype), getReducedShape(input, axes, keepsAxes));
    const Tensor values = allocateFilled(shape, 0, dtype);
    addElements(input, values, broadcastLayout(values.data().layout, input.shape()));
    const auto computeVariance = [&] { return sum(computeTermVariance(input), axes, true); };
    const auto computeGradient
        = [inputShape = input.shape()](const Tensor &gradient, std::size_t) { return expand(gradient, inputShape); };
    return reshape(
        deriveTensor(values, {{input}, true, countReducedElements(input, axes), computeVariance, computeGradient}),
        getReducedShape(input, axes, keepsAxes));
}

Tensor sumAll(const Tensor &input)
{
    return sum(input, listAxes(0, input.rank()));
}

Tensor sumToShape(const Tensor &input, const Sizes &shape)
{
    if (input.shape() == shape)
        return input;
    requireShapes(broadcastShapes(input.shape(), shape) == input.shape(), input.shape(), shape);
    const std::int64_t addedAxisCount = input.rank() - std::ssize(shape);
    Sizes axes;
    for (int axis = 0; axis < input.rank(); ++axis) {
        if (axis < addedAxisCount || shape[axis - addedAxisCount] == 1)
            axes.push_back(axis);
    }
    return reshape(sum(input, axes), shape);
}

Tensor mean(const Tensor &input, const Sizes &axes, bool keepsAxes)
{
    return sum(input, axes, keepsAxes) / static_cast<double>(countReducedElements(input, axes));
}

Tensor amax(const Tensor &input, const Sizes &axes, bool keepsAxes)
{
    requireShape(countReducedElements(input, axes) > 0, input.shape());
    const Tensor values = allocateFilled(getReducedShape(input, axes, true), -infinity, input.dtype());
    combineElements(input, values, broadcastLayout(values.data().layout, input.shape()), selectLarger, findMaximum);
    const auto findMaxima = [input, values] { return isEqual(input, values) | isNan(input); };
    const auto computeVariance = [&] { return amax(where(findMaxima(), getVariance(input), 0), axes, true); };
    const auto computeGradient = [findMaxima, axes](const Tensor &gradient, std::size_t) {
        const Tensor isMaximum = findMaxima();
        return where(isMaximum, gradient / sum(isMaximum, axes, true), 0);
    };
    return reshape(deriveTensor(values, {{input}, false, 1, computeVariance, computeGradient}),
                   getReducedShape(input, axes, keepsAxes));
}

Tensor amin(const Tensor &input, const Sizes &axes, bool keepsAxes)
{
    return -amax(-input, axes, keepsAxes);
}

Tensor scanLinear(const Tensor &factors, const Tensor &terms)
{
    const std::int64_t length = terms.size(-1);
    if (terms.elementCount() == 0)
        return terms;
    const bool hasFactors = factors.isDefined();
    const Tensor termRows = terms.toContiguous();
    const Tensor factorRows = hasFactors ? expand(factors, terms.shape()).toContiguous() : termRows;
    Tensor values = Tensor::allocate(terms.shape(), isInexact(terms.dtype()) ? terms.dtype() : DType::Int64);
    const std::span<double> results = values.getMutableElements();
    const double *termElements = termRows.getElements().data(), *factorElements = factorRows.getElements().data();
    for (std::int64_t start = 0; start < std::ssize(results); start += length) {
        results[start] = termElements[start];
        for (std::int64_t index = start + 1; index < start + length; ++index)
            results[index] = (hasFactors ? factorElements[index] : 1) * results[index - 1] + termElements[index];
    }
    const auto computeVariance = [&] {
        if (!hasFactors)
            return scanLinear({}, computeTermVariance(terms));
        const Tensor productVariance = propagateVariance(computeTermVariance(factorRows), shiftLastAxis(values, 1));
        return scanLinear(square(factorRows), computeTermVariance(terms) + productVariance);
    };
    const auto computeGradient = [factorRows, values, hasFactors](const Tensor &gradient, std::size_t operand) {
        const Tensor reversedFactors = hasFactors ? flip(shiftLastAxis(factorRows, -1), -1) : Tensor();
        const Tensor termGradient = flip(scanLinear(reversedFactors, flip(gradient, -1)), -1);
        return operand == 0 ? termGradient : termGradient * shiftLastAxis(values, 1);
    };
    return deriveTensor(
        values,
        {hasFactors ? Tensors{terms, factorRows} : Tensors{terms}, true, length, computeVariance, computeGradient});
}

Tensor logSumExp(const Tensor &input, const Sizes &axes, bool keepsAxes)
{
    const Tensor source = promoteToFloat(detach(input));
    const Tensor shift = findExponentShift(source, axes);
    const Tensor values = log(sum(exp(source - shift), axes, true)) + shift;
    const Tensor result = attachGradient(values, {input}, [source, values](const Tensor &gradient, std::size_t) {
        return gradient * exp(source - values);
    });
    return reshape(result, getReducedShape(input, axes, keepsAxes));
}

Tensor softmax(const Tensor &input, std::int64_t axis)
{
    if (input.elementCount() == 0)
        return input;
    const Tensor exponentials = exp(detach(input) - findExponentShift(input, {axis}));
    const Tensor values = exponentials / sum(exponentials, {axis}, true);
    return attachGradient(values, {input}, [values, axis](const Tensor &gradient, std::size_t) {
        return values * (gradient - sum(gradient * values, {axis}, true));
    });
}

Tensor logSoftmax(const Tensor &input, std::int64_t axis)
{
    if (input.elementCount() == 0)
        return input;
    const Tensor shifted = detach(input) - findExponentShift(input, {axis});
    const Tensor values = shifted - log(sum(exp(shifted), {axis}, true));
    return attachGradient(values, {input}, [values, axis](const Tensor &gradient, std::size_t) {
        return gradient - exp(values) * sum(gradient, {axis}, true);
    });
}

Tensor vectorNorm(const Tensor &input, double order, const Sizes &axes, bool keepsAxes)
{
    if (order == 0)
        return sum(abs(sign(input)), axes, keepsAxes);
    if (order == 1)
        return sum(abs(input), axes, keepsAxes);
    if (std::isinf(order))
        return order > 0 ? amax(abs(input), axes, keepsAxes) : amin(abs(input), axes, keepsAxes);
    const Tensor source = detach(input);
    const Tensor values
        = order == 2 ? sqrt(sum(square(source), axes, true)) : pow(sum(pow(abs(source), order), axes, true), 1 / order);
    // The subgradient at 0 is 0, where the composition would give NaN.
    const Tensor result = attachGradient(values, {input}, [source, values, order](const Tensor &gradient, std::size_t) {
        return where(isEqual(source, 0), 0, gradient * sign(source) * pow(abs(source) / values, order - 1));
    });
    return reshape(result, getReducedShape(input, axes, keepsAxes));
}

} // namespace driftscope::reference
