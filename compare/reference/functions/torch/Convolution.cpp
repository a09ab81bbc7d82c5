// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"

namespace driftscope::reference {
namespace {

/// For each spatial axis.
struct ConvolutionGeometry
{
    Sizes kernel;
    Sizes strides;
    Sizes dilations;
    Sizes paddingBefore;
    Sizes paddingAfter;

    int rank() const { return static_cast<int>(kernel.size()); }
    std::int64_t getExtent(int axis) const { return dilations[axis] * (kernel[axis] - 1) + 1; }
};

ConvolutionGeometry getGeometry(Call &call, const Sizes &kernel)
{
    const int rank = static_cast<int>(kernel.size());
    ConvolutionGeometry geometry{kernel, call.getIntegers("stride", rank, 1), call.getIntegers("dilation", rank, 1),
                                 Sizes(rank), Sizes(rank)};
    const bool isNamed = call.get("padding").kind == ArgumentKind::Text;
    if (!isNamed)
        geometry.paddingBefore = geometry.paddingAfter = call.getIntegers("padding", rank, 0);
    for (int axis = 0; axis < rank; ++axis) {
        Call::require(geometry.strides[axis] > 0, "stride");
        Call::require(geometry.dilations[axis] > 0 && kernel[axis] > 0
                          && geometry.getExtent(axis) <= maximumElementCount,
                      "dilation");
        if (isNamed && call.getChoice("padding", {"valid", "same"}) == "same") {
            geometry.paddingBefore[axis] = (geometry.getExtent(axis) - 1) / 2;
            geometry.paddingAfter[axis] = geometry.getExtent(axis) / 2;
        }
    }
    return geometry;
}

/// Views [N, C, spatial...] as [N, C, kernel..., output...].
Tensor viewWindows(Tensor images, const ConvolutionGeometry &geometry)
{
    const int rank = geometry.rank();
    for (int axis = 0; axis < rank; ++axis)
        images = slideWindow(images, 2 + axis, geometry.kernel[axis], geometry.strides[axis], geometry.dilations[axis]);
    return permute(images, joinSizes(joinSizes({0, 1}, listAxes(2 + rank, 2 + 2 * rank)), listAxes(2, 2 + rank)));
}

Tensor extractWindows(Tensor images, const ConvolutionGeometry &geometry)
{
    for (int axis = 0; axis < geometry.rank(); ++axis)
        images = padConstant(images, 2 + axis, geometry.paddingBefore[axis], geometry.paddingAfter[axis]);
    return viewWindows(images, geometry);
}

/// The adjoint of extractWindows(). @p windows need only have the elements of its result, in that order.
Tensor accumulateWindows(const Tensor &windows, const Sizes &paddedShape, const ConvolutionGeometry &geometry)
{
    const ViewFunction view = [geometry](const Tensor &images) { return viewWindows(images, geometry); };
    Tensor images = accumulateViews(paddedShape, {{view, reshape(windows, view(makeFull(paddedShape, 0)).shape())}});
    for (int axis = 0; axis < geometry.rank(); ++axis)
        images = padConstant(images, 2 + axis, -geometry.paddingBefore[axis], -geometry.paddingAfter[axis]);
    return images;
}

Tensor convolve(const Tensor &images, const Tensor &weight, std::int64_t groupCount,
                const ConvolutionGeometry &geometry)
{
    requireShapes(images.size(1) == weight.size(1) * groupCount, images.shape(), weight.shape());
    const Tensor windows = extractWindows(images, geometry);
    const Sizes outputShape = getSizes(windows, 2 + geometry.rank(), windows.rank());
    const Tensor columns = unflatten(flatten(flatten(windows, 2 + geometry.rank()), 1, -2), 1, {groupCount, -1});
    const Tensor product = matmul(unflatten(flatten(weight, 1), 0, {groupCount, -1}), columns);
    return reshape(product, joinSizes({images.size(0), weight.size(0)}, outputShape));
}

Tensor convolveTransposed(Call &call, const Tensor &images, const Tensor &weight, std::int64_t groupCount,
                          ConvolutionGeometry geometry)
{
    const Sizes outputPadding = call.getIntegers("output_padding", geometry.rank(), 0);
    Sizes shape{images.size(0), weight.size(1) * groupCount};
    for (int axis = 0; axis < geometry.rank(); ++axis) {
        shape.push_back((images.size(2 + axis) - 1) * geometry.strides[axis] + geometry.getExtent(axis));
        geometry.paddingAfter[axis] -= outputPadding[axis];
    }
    const Tensor windows = matmul(transpose(unflatten(flatten(weight, 1), 0, {groupCount, -1})),
                                  unflatten(flatten(images, 2), 1, {groupCount, -1}));
    return accumulateWindows(windows, shape, geometry);
}

Tensor computeConvolution(Call &call, bool isTransposed)
{
    const Tensor input = call.getInput(), weight = call.getTensor("weight"), bias = call.getTensor("bias", {});
    const bool isBatched = input.rank() == weight.rank();
    const Tensor images = isBatched ? input : unsqueeze(input, 0);
    requireShapes(weight.rank() > 2 && images.rank() == weight.rank(), input.shape(), weight.shape());
    const std::int64_t groupCount = call.getInteger("groups", 1);
    Call::require(groupCount > 0, "groups");
    const ConvolutionGeometry geometry = getGeometry(call, getSizes(weight, 2, weight.rank()));
    const Tensor product = isTransposed ? convolveTransposed(call, images, weight, groupCount, geometry)
                                        : convolve(images, weight, groupCount, geometry);
    const Tensor result = applyAffine(product, {}, bias.isDefined() ? alignToAxis(bias, 1, product.rank()) : bias);
    return isBatched ? result : call.markLastStepInput(squeeze(result, 0));
}

Tensor computeIm2col(Call &call)
{
    const Tensor input = call.getInput();
    const ConvolutionGeometry geometry = getGeometry(call, call.getIntegers("kernel_size", 2, 0));
    requireShape(input.rank() == 3 || input.rank() == 4, input.shape());
    const Tensor windows = extractWindows(input.rank() == 4 ? input : unsqueeze(input, 0), geometry);
    const Tensor columns = flatten(flatten(windows, 4), 1, 3);
    return input.rank() == 4 ? columns : squeeze(columns, 0);
}

Tensor computeFold(Call &call)
{
    const Tensor input = call.getInput();
    const ConvolutionGeometry geometry = getGeometry(call, call.getIntegers("kernel_size", 2, 0));
    const Sizes outputSize = call.getIntegers("output_size", 2, 0);
    Sizes shape{input.rank() == 3 ? input.size(0) : 1, input.size(-2) / (geometry.kernel[0] * geometry.kernel[1])};
    for (int axis = 0; axis < 2; ++axis)
        shape.push_back(outputSize[axis] + geometry.paddingBefore[axis] + geometry.paddingAfter[axis]);
    const Tensor images = accumulateWindows(input, shape, geometry);
    return input.rank() == 3 ? images : squeeze(images, 0);
}

} // namespace

void addConvolutionFunctions(FunctionTable &table)
{
    table.add("im2col", computeIm2col);
    table.add("fold", computeFold);
    table.setIndependence(Independence::Batch);
    for (const char *name : {"conv1d", "conv2d", "conv3d", "npu_conv2d", "npu_conv3d", "npu_convolution"})
        table.add(name, [](Call &call) { return computeConvolution(call, false); });
    for (const char *name : {"conv_transpose1d", "conv_transpose2d", "conv_transpose3d", "npu_conv_transpose2d",
                             "npu_convolution_transpose"})
        table.add(name, [](Call &call) { return computeConvolution(call, true); });
    table.add("convolution", [](Call &call) {
        call.ignore({"output_padding", "benchmark", "deterministic", "allow_tf32"});
        return computeConvolution(call, call.getBoolean("transposed"));
    });
}

} // namespace driftscope::reference
