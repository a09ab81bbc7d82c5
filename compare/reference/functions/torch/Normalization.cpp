// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"

#include <algorithm>

namespace driftscope::reference {
namespace {

/// A module's record lacks `normalized_shape`, which is then the shape of its weight.
std::int64_t countNormalizedAxes(Call &call)
{
    const Tensor input = call.getInput();
    const Sizes shape
        = call.has("normalized_shape") ? call.getIntegers("normalized_shape") : call.getTensor("weight").shape();
    requireShapes(!shape.empty() && getSizes(input, input.rank() - std::ssize(shape), input.rank()) == shape,
                  input.shape(), shape);
    return std::ssize(shape);
}

Tensors computeLayerNorm(Call &call)
{
    const Normalization result
        = standardize(call.getInput(), listAxes(-countNormalizedAxes(call), 0), call.getNumber("eps", 1e-5));
    return {applyAffine(result.output, call.getTensor("weight", {}), call.getTensor("bias", {})), result.mean,
            result.inverseDeviation};
}

Tensors computeGroupNorm(Call &call, std::string_view groupCountName)
{
    const Normalization result
        = normalizeGroups(call.getInput(), call.getInteger(groupCountName), call.getTensor("weight", {}),
                          call.getTensor("bias", {}), call.getNumber("eps", 1e-5));
    return {result.output, squeeze(result.mean, 2), squeeze(result.inverseDeviation, 2)};
}

Tensor getChannelVector(Call &call, std::string_view name)
{
    return call.has(name) ? alignToAxis(call.getTensor(name), 1, call.getInput().rank()) : Tensor();
}

/// Batch or instance normalization, depending on whether @p axes has the batch axis.
Tensors normalizeChannels(Call &call, const Sizes &axes, bool usesInputStatistics)
{
    const Tensor input = call.getInput();
    const double epsilon = call.getNumber("eps", 1e-5), momentum = call.getNumber("momentum", 0.1);
    const Tensor runningMean = getChannelVector(call, "running_mean"),
                 runningVariance = getChannelVector(call, "running_var");
    const Tensor weight = getChannelVector(call, "weight"), bias = getChannelVector(call, "bias");
    if (!usesInputStatistics)
        // Kernels fold the mean into the bias, so it is rounded on its own. The factor 1 adds that to the error scale.
        return {applyAffine((input - runningMean * 1) * rsqrt(runningVariance + epsilon), weight, bias)};
    const Normalization result = standardize(input, axes, epsilon);
    const auto update = [&](std::string_view name, const Tensor &running, const Tensor &current) {
        if (running.isDefined())
            call.writeArgument(name, flatten((1 - momentum) * running + momentum * mean(detach(current), {0}, true)));
    };
    const double count = static_cast<double>(input.elementCount()) / static_cast<double>(result.mean.elementCount());
    update("running_mean", runningMean, result.mean);
    update("running_var", runningVariance, result.variance * (count / (count - 1)));
    return {applyAffine(result.output, weight, bias), flatten(result.mean), flatten(result.inverseDeviation)};
}

Sizes listBatchAndSpatialAxes(const Tensor &input)
{
    return joinSizes({0}, listAxes(2, input.rank()));
}

Tensors computeBatchNorm(Call &call)
{
    return normalizeChannels(call, listBatchAndSpatialAxes(call.getInput()), call.getBoolean("training"));
}

Tensor computeRmsNorm(Call &call)
{
    const Tensor input = call.getInput();
    // The default is the machine epsilon of the dtype that PyTorch computes in.
    const double epsilon = call.getNumber("eps", 2 * getTraits(std::max(input.dtype(), DType::Float32)).unitRoundoff);
    const Tensors normalized = normalizeRootMeanSquare(input, countNormalizedAxes(call), {}, epsilon);
    if (!call.has("weight"))
        return call.markLastStepInput(call.markLastStepInput(input) * call.markLastStepInput(normalized[1]));
    return call.markLastStepInput(
        applyAffine(call.markLastStepInput(normalized[0]), call.markLastStepInput(call.getTensor("weight", {})), {}));
}

Tensor computeLocalResponseNorm(Call &call)
{
    const std::int64_t size = call.getInteger("size");
    const Tensor squares = padConstant(square(call.getInput()), 1, size / 2, (size - 1) / 2);
    const Tensor energy
        = mean(slideWindow(squares, 1, size, 1), {-1}) * call.getNumber("alpha", 1e-4) + call.getNumber("k", 1);
    return call.markLastStepInput(call.getInput()) / call.markLastStepInput(pow(energy, call.getNumber("beta", 0.75)));
}

Tensor computeCosineSimilarity(Call &call)
{
    const Sizes shape = broadcastShapes(call.getTensor("x1").shape(), call.getTensor("x2").shape());
    const std::int64_t axis = call.getInteger("dim", 1);
    const auto normalize = [&](std::string_view name) {
        const Tensor operand = expand(call.getTensor(name), shape);
        return operand / clamp(vectorNorm(operand, 2, {axis}, true), call.getNumber("eps", 1e-8), {});
    };
    return sum(call.markLastStepInput(normalize("x1") * normalize("x2")), {axis});
}

Tensor computeRenorm(Call &call)
{
    const Tensor input = call.getInput();
    Sizes axes = listAxes(0, input.rank());
    axes.erase(axes.begin() + normalizeAxis(call.getInteger("dim"), input.rank()));
    const Tensor norms = vectorNorm(input, call.getNumber("p"), axes, true);
    const double limit = call.getNumber("maxnorm");
    return input * where(norms > limit, limit / (norms + 1e-7), 1);
}

} // namespace

void addNormalizationFunctions(FunctionTable &table)
{
    table.add("batch_norm", [](Call &call) { return computeBatchNorm(call)[0]; });
    table.add("native_batch_norm", computeBatchNorm);
    table.add("instance_norm", [](Call &call) {
        const Sizes axes = listAxes(2, call.getInput().rank());
        return call.markLastStepInput(normalizeChannels(call, axes, call.getBoolean("use_input_stats", true))[0]);
    });
    table.add("native_group_norm", [](Call &call) {
        call.ignore({"N", "C", "HxW"});
        return computeGroupNorm(call, "group");
    });
    table.add("batch_norm_stats", [](Call &call) {
        const Normalization result
            = standardize(call.getInput(), listBatchAndSpatialAxes(call.getInput()), call.getNumber("eps"));
        return Tensors{flatten(result.mean), flatten(result.inverseDeviation)};
    });
    table.add("batch_norm_elemt", [](Call &call) {
        call.ignore({"eps"});
        return applyAffine((call.getInput() - getChannelVector(call, "mean")) * getChannelVector(call, "invstd"),
                           getChannelVector(call, "weight"), getChannelVector(call, "bias"));
    });
    table.add("cosine_similarity", computeCosineSimilarity);
    table.add("renorm", computeRenorm);
    table.setIndependence(Independence::BeforeDim);
    table.add("normalize", [](Call &call) {
        const Tensor input = call.getInput();
        const Tensor norms
            = vectorNorm(input, call.getNumber("p", 2), call.has("dim") ? call.getIntegers("dim") : Sizes{1}, true);
        const Tensor divisor = expand(clamp(norms, call.getNumber("eps", 1e-12), {}), input.shape());
        return call.markLastStepInput(input) / call.markLastStepInput(divisor);
    });
    table.setIndependence(Independence::Batch);
    table.add("group_norm", [](Call &call) { return computeGroupNorm(call, "num_groups")[0]; });
    table.add("local_response_norm", computeLocalResponseNorm);
    table.setIndependence(Independence::Rows);
    table.add("layer_norm", [](Call &call) { return computeLayerNorm(call)[0]; });
    table.add("npu_layer_norm_eval", [](Call &call) { return computeLayerNorm(call)[0]; });
    table.add("native_layer_norm", computeLayerNorm);
    table.add("rms_norm", computeRmsNorm);
}

} // namespace driftscope::reference
