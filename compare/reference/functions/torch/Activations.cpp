// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"

namespace driftscope::reference {
namespace {

/// The gradient is 0 at the bounds.
Tensor applyHardTanh(const Tensor &input, double lower, double upper)
{
    const Tensor lowerBound = castTo(lower, input.dtype()), upperBound = castTo(upper, input.dtype());
    return where(input <= lowerBound, lowerBound, where(input >= upperBound, upperBound, input));
}

Tensor applyHardSigmoid(const Tensor &input)
{
    return applyHardTanh(input + 3, 0, 6) / 6;
}

Tensor applyElu(const Tensor &input, double alpha, double scale, double inputScale)
{
    // Kernels may compute exp(x) - 1, which cancels, and the error scale has to allow for that.
    return scale * where(input > 0, input, alpha * (exp(clamp(input, {}, 0) * inputScale) - 1));
}

Tensor applyLeakyRelu(const Tensor &input, const Tensor &slope)
{
    return where(input > 0, input, input * slope);
}

/// A number as a kernel reads it, which is in float32 unless @p input is float64.
Tensor getThreshold(Call &call, std::string_view name, double fallback)
{
    return roundToDType(call.getNumber(name, fallback),
                        call.getInput().dtype() == DType::Float64 ? DType::Float64 : DType::Float32);
}

std::int64_t getSoftmaxAxis(Call &call)
{
    const int rank = call.getInput().rank();
    call.ignore({"half_to_float"});
    return call.getInteger("dim", rank == 1 || rank == 3 ? 0 : 1);
}

void addElementwiseActivations(FunctionTable &table)
{
    table.addUnary("relu", applyRelu);
    table.add("add_relu", [](Call &call) {
        return applyRelu(call.getInput() + call.getNumber("alpha", 1) * call.getTensor("other"));
    });
    table.addUnary("relu6", [](const Tensor &x) { return applyHardTanh(x, 0, 6); });
    table.addUnary("sigmoid", sigmoid);
    table.addUnary("logsigmoid", applyLogSigmoid);
    table.addUnary("silu", applySilu);
    table.addUnary("mish", [](const Tensor &x) { return x * tanh(-applyLogSigmoid(-x)); });
    table.addUnary("hardsigmoid", applyHardSigmoid);
    table.addUnary("hardswish", [](const Tensor &x) { return x * applyHardSigmoid(x); });
    table.add("gelu", [](Call &call) { return applyGelu(call, call.getInput()); });
    table.addUnary("gelu_tanh", [](const Tensor &x) { return applyGelu(x, true); });
    table.addUnary("selu", [](const Tensor &x) { return applyElu(x, 1.6732632423543772, 1.0507009873554805, 1); });
    table.add("elu", [](Call &call) {
        return applyElu(call.getInput(), call.getNumber("alpha", 1), call.getNumber("scale", 1),
                        call.getNumber("input_scale", 1));
    });
    table.add("celu", [](Call &call) {
        return applyElu(call.getInput(), call.getNumber("alpha", 1), 1, 1 / call.getNumber("alpha", 1));
    });
    table.add("softplus", [](Call &call) {
        const Tensor x = call.getInput(), scaled = x * call.getNumber("beta", 1);
        return where(scaled > call.getNumber("threshold", 20), x,
                     applyLogSigmoid(-scaled) / -call.getNumber("beta", 1));
    });
    table.add("softsign", [](Call &call) {
        return call.markLastStepInput(call.getInput()) / call.markLastStepInput(abs(call.getInput()) + 1);
    });
    table.add("tanhshrink", [](Call &call) {
        return call.markLastStepInput(call.getInput()) - call.markLastStepInput(tanh(call.getInput()));
    });
    table.add("leaky_relu",
              [](Call &call) { return applyLeakyRelu(call.getInput(), call.getNumber("negative_slope", 0.01)); });
    table.add("rrelu", [](Call &call) {
        call.requireDefault("training", 0);
        return applyLeakyRelu(call.getInput(),
                              (call.getNumber("lower", 1.0 / 8) + call.getNumber("upper", 1.0 / 3)) / 2);
    });
    table.add("hardtanh", [](Call &call) {
        return applyHardTanh(call.getInput(), call.getNumber("min_val", -1), call.getNumber("max_val", 1));
    });
    table.add("threshold", [](Call &call) {
        const Tensor x = call.getInput();
        return fillMasked(x, x <= getThreshold(call, "threshold", 0), castTo(call.getTensor("value"), x.dtype()));
    });
    table.add("hardshrink", [](Call &call) {
        const Tensor x = call.getInput();
        return fillMasked(x, abs(x) <= castTo(call.getNumber("lambd", 0.5), x.dtype()), 0);
    });
    table.add("softshrink", [](Call &call) {
        const Tensor x = call.getInput(), threshold = getThreshold(call, "lambd", 0.5);
        return fillMasked(x - sign(detach(x)) * call.getNumber("lambd", 0.5), abs(x) <= threshold, 0);
    });
}

} // namespace

void addActivationFunctions(FunctionTable &table)
{
    table.add("prelu", [](Call &call) {
        const Tensor x = call.getInput(), weight = call.getTensor("weight");
        if (weight.elementCount() == 1)
            return applyLeakyRelu(x, reshape(weight, {}));
        return applyLeakyRelu(x, weight.rank() == 1 ? alignToAxis(weight, 1, x.rank()) : weight);
    });
    table.add("softmax_backward_data", [](Call &call) {
        call.ignore({"input_dtype"});
        const Tensor gradient = call.getTensor("grad_output"), output = call.getTensor("output");
        return output * (gradient - sum(gradient * output, {call.getInteger("dim")}, true));
    });
    table.setIndependence(Independence::BeforeDim);
    table.add("softmax",
              [](Call &call) { return softmax(call.markLastStepInput(call.getCastInput()), getSoftmaxAxis(call)); });
    table.add("softmin",
              [](Call &call) { return softmax(call.markLastStepInput(-call.getCastInput()), getSoftmaxAxis(call)); });
    table.add("log_softmax",
              [](Call &call) { return logSoftmax(call.markLastStepInput(call.getCastInput()), getSoftmaxAxis(call)); });
    table.add("glu", [](Call &call) {
        const Tensors halves = splitHalves(call.getInput(), call.getInteger("dim", -1));
        return halves[0] * sigmoid(halves[1]);
    });
    table.setIndependence(Independence::Elements);
    addElementwiseActivations(table);
}

} // namespace driftscope::reference
