// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"

namespace driftscope::reference {
namespace {

/// The pooling windows along one axis, as tensors of shape [window, tap].
struct AxisWindows
{
    Tensor indices; ///< Clamped to the axis.
    Tensor isInside;
    Tensor isCounted; ///< Towards the divisor of an average.
};

using PoolingWindows = std::vector<AxisWindows>;

AxisWindows makeAxisWindows(const Tensor &positions, const Tensor &isInside, const Tensor &isCounted,
                            std::int64_t length)
{
    return {clamp(positions, 0, static_cast<double>(length - 1)), isInside, isCounted};
}

PoolingWindows makeSlidingWindows(Call &call, int rank)
{
    const Sizes kernel = call.getIntegers("kernel_size", rank, 0), paddings = call.getIntegers("padding", rank, 0);
    const Sizes strides = call.getIntegers("stride").empty() ? kernel : call.getIntegers("stride", rank, 0);
    const Sizes dilations = call.getIntegers("dilation", rank, 1);
    const bool roundsUp = call.getBoolean("ceil_mode"), countsPadding = call.getBoolean("count_include_pad", true);
    PoolingWindows windows;
    for (int axis = 0; axis < rank; ++axis) {
        const std::int64_t length = call.getInput().size(axis - rank), stride = strides[axis], padding = paddings[axis];
        Call::require(kernel[axis] > 0 && stride > 0 && dilations[axis] > 0 && padding >= 0, "kernel_size");
        const std::int64_t slack
            = length + 2 * padding - dilations[axis] * (kernel[axis] - 1) - 1 + (roundsUp ? stride - 1 : 0);
        Call::require(slack >= 0, "kernel_size");
        const std::int64_t count = slack / stride + (roundsUp && slack / stride * stride >= length + padding ? 0 : 1);
        const Tensor positions = unsqueeze(makeRange(count), 1) * static_cast<double>(stride)
            + makeRange(kernel[axis]) * static_cast<double>(dilations[axis]) - static_cast<double>(padding);
        const Tensor isInside = (positions >= 0) & (positions < static_cast<double>(length));
        const Tensor isCounted = countsPadding ? positions < static_cast<double>(length + padding) : isInside;
        windows.push_back(makeAxisWindows(positions, isInside, isCounted, length));
    }
    return windows;
}

PoolingWindows makeAdaptiveWindows(const Tensor &input, const Sizes &outputSize)
{
    PoolingWindows windows;
    for (const std::int64_t count : outputSize) {
        const std::int64_t length = input.size(std::ssize(windows) - std::ssize(outputSize));
        const Tensor bounds = makeRange(count + 1) * static_cast<double>(length) / static_cast<double>(count);
        const Tensor starts = floor(unsqueeze(slice(bounds, 0, 0, count), 1)),
                     ends = -floor(-unsqueeze(slice(bounds, 0, 1, count), 1));
        const Tensor positions = starts + makeRange(saturateInteger(getNumber(amax(ends - starts, {0}))));
        windows.push_back(makeAxisWindows(positions, positions < ends, positions < ends, length));
    }
    return windows;
}

PoolingWindows makeAdaptiveWindows(Call &call, int rank)
{
    const Argument &size = call.get("output_size");
    if (size.kind != ArgumentKind::List)
        return makeAdaptiveWindows(call.getInput(), call.getIntegers("output_size", rank, 0));
    Call::require(std::ssize(size.items) == rank, "output_size");
    Sizes outputSize;
    for (int axis = 0; axis < rank; ++axis) {
        const Argument &item = size.items[axis];
        outputSize.push_back(item.kind == ArgumentKind::None
                                 ? call.getInput().size(axis - rank)
                                 : saturateInteger(getNumber(convertToTensor(item, "output_size"))));
    }
    return makeAdaptiveWindows(call.getInput(), outputSize);
}

/// Sums each window and, with @p averages, divides by its divisor. Both are separable.
Tensor sumWindows(Tensor values, const PoolingWindows &windows, bool averages)
{
    const int rank = static_cast<int>(windows.size());
    for (int axis = -rank; axis < 0; ++axis) {
        const AxisWindows &window = windows[rank + axis];
        const Tensor taps = selectIndices(moveAxis(values, axis, -1), -1, window.indices);
        const Tensor total = sum(fillMasked(taps, !window.isInside, 0), {-1});
        values = moveAxis(averages ? total / sum(window.isCounted, {-1}) : total, -1, axis);
    }
    return values;
}

/// PyTorch pools one axis as two, and removes the added axis in the last step.
Tensor markSqueezeStep(Call &call, const Tensor &result, std::size_t rank)
{
    return rank == 1 ? call.markLastStepInput(result) : result;
}

Tensor averageWindows(Call &call, const PoolingWindows &windows)
{
    const bool hasDivisor = call.has("divisor_override");
    const Tensor pooled = sumWindows(call.getInput(), windows, !hasDivisor);
    return markSqueezeStep(call, hasDivisor ? pooled / call.getNumber("divisor_override") : pooled, windows.size());
}

Tensors maximizeWindows(Call &call, const PoolingWindows &windows)
{
    const Tensor input = call.getInput();
    const int rank = static_cast<int>(windows.size());
    Tensor offsets = 0, isInside = 1; // [window..., tap...]
    for (int axis = 0; axis < rank; ++axis) {
        Sizes shape(2 * windows.size(), 1);
        shape[axis] = windows[axis].indices.size(0);
        shape[rank + axis] = windows[axis].indices.size(1);
        offsets = offsets * static_cast<double>(input.size(axis - rank)) + reshape(windows[axis].indices, shape);
        isInside = isInside & reshape(windows[axis].isInside, shape);
    }
    // A tap in the padding repeats the window's first tap inside the input, so it never wins.
    offsets = flatten(offsets, rank);
    isInside = flatten(isInside, rank);
    offsets = where(isInside, offsets, gather(offsets, -1, sortIndices(isInside, true, 1)));

    const Tensor planes = flatten(input, -rank);
    const Tensor taps = selectIndices(detach(planes), -1, offsets);
    Tensor indices = squeeze(gather(expand(offsets, taps.shape()), -1, sortIndices(taps, true, 1)), -1);
    const auto gatherPlanes = [&](const Tensor &position) {
        return reshape(gather(planes, -1, flatten(position, -rank)), position.shape());
    };
    if (const Tensor recorded = call.getRecordedOutput(1, indices.shape()); recorded.isDefined()) {
        const Tensor candidate = where(sum(isEqual(offsets, unsqueeze(recorded, -1)), {-1}), recorded, indices);
        indices = where(isEqual(gatherPlanes(candidate), gatherPlanes(indices)), candidate, indices);
    }
    call.ignore({"return_indices"});
    return {markSqueezeStep(call, gatherPlanes(indices), windows.size()), relabelDType(indices, DType::Int64)};
}

Tensor computePowerPool(Call &call, int rank)
{
    const double order = call.getNumber("norm_type");
    double volume = 1;
    for (const std::int64_t size : call.getIntegers("kernel_size", rank, 0))
        volume *= static_cast<double>(size);
    const Tensor average = sumWindows(pow(call.getInput(), order), makeSlidingWindows(call, rank), true);
    return pow(call.markLastStepInput(average * volume), 1 / order);
}

Tensor computeMaxUnpool(Call &call, int rank)
{
    const Tensor input = call.getInput();
    const Sizes kernel = call.getIntegers("kernel_size", rank, 0), padding = call.getIntegers("padding", rank, 0);
    const Sizes strides = call.has("stride") ? call.getIntegers("stride", rank, 0) : kernel;
    const Sizes givenSize = call.getIntegers("output_size");
    Sizes size;
    for (int axis = 0; axis < rank; ++axis) {
        size.push_back(std::ssize(givenSize) >= rank
                           ? givenSize[givenSize.size() - rank + axis]
                           : (input.size(axis - rank) - 1) * strides[axis] + kernel[axis] - 2 * padding[axis]);
    }
    const Tensor zeros = makeFull(joinSizes(getSizes(input, 0, input.rank() - rank), size), 0, input.dtype());
    const Tensor planes = scatter(flatten(zeros, -rank), -1, flatten(call.getTensor("indices"), -rank),
                                  flatten(input, -rank), ScatterMode::Assign);
    return markSqueezeStep(call, reshape(planes, zeros.shape()), size.size());
}

struct PoolingNames
{
    std::string_view average, adaptiveAverage, maximum, adaptiveMaximum, power, unpool;
};

template<int rank>
void addPoolingOfRank(FunctionTable &table, const PoolingNames &names)
{
    table.add(names.average, [](Call &call) { return averageWindows(call, makeSlidingWindows(call, rank)); });
    table.add(names.adaptiveAverage, [](Call &call) { return averageWindows(call, makeAdaptiveWindows(call, rank)); });
    table.addAmbiguous(names.maximum, [](Call &call) { return maximizeWindows(call, makeSlidingWindows(call, rank)); });
    table.addAmbiguous(names.adaptiveMaximum,
                       [](Call &call) { return maximizeWindows(call, makeAdaptiveWindows(call, rank)); });
    table.add(names.power, [](Call &call) { return computePowerPool(call, rank); });
    table.setIndependence(Independence::None);
    table.add(names.unpool, [](Call &call) { return computeMaxUnpool(call, rank); });
    table.setIndependence(Independence::Batch);
}

} // namespace

void addPoolingFunctions(FunctionTable &table)
{
    table.setIndependence(Independence::Batch);
    addPoolingOfRank<1>(
        table, {"avg_pool1d", "adaptive_avg_pool1d", "max_pool1d", "adaptive_max_pool1d", "lp_pool1d", "max_unpool1d"});
    addPoolingOfRank<2>(
        table, {"avg_pool2d", "adaptive_avg_pool2d", "max_pool2d", "adaptive_max_pool2d", "lp_pool2d", "max_unpool2d"});
    addPoolingOfRank<3>(
        table, {"avg_pool3d", "adaptive_avg_pool3d", "max_pool3d", "adaptive_max_pool3d", "lp_pool3d", "max_unpool3d"});
}

} // namespace driftscope::reference
