// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/tensor/Tape.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace driftscope::reference {
namespace {

thread_local EvaluationMode currentMode;

/// The contributions to the gradient of one operation's result.
struct PendingGradient
{
    Tensor total;
    std::vector<ViewSource> views;

    void add(const Tensor &gradient) { total = total.isDefined() ? total + gradient : gradient; }
};

Tensor computeResultVariance(const Tensor &values, const Derivation &derivation)
{
    const EvaluationScope scope = suspendTracking();
    Tensor variance = Tensor::allocate(values.shape(), DType::Float64);
    copyElements(expand(derivation.computeVariance(), values.shape()), getStorageElements(variance),
                 variance.data().layout);
    const std::span<double> variances = variance.getMutableElements();
    const std::span<const double> elements = values.getElements();
    for (std::size_t index = 0; index < elements.size(); ++index) {
        const double element = elements[index];
        const double propagated = std::isnan(variances[index]) ? 0 : variances[index];
        variances[index] = std::isfinite(element) ? propagated + (derivation.isRounded ? element * element : 0) : 0;
    }
    return variance;
}

} // namespace

int Tape::append(Operation operation)
{
    m_operations.push_back(std::move(operation));
    return static_cast<int>(m_operations.size()) - 1;
}

Tensor Tape::addVariable(const Tensor &tensor)
{
    auto data = std::make_shared<TensorData>(tensor.data());
    data->tapeIndex = append({.shape = tensor.shape()});
    return Tensor(std::move(data));
}

Tensors Tape::propagateGradients(const Tensors &outputs, const Tensors &outputGradients, const Tensors &targets) const
{
    std::vector<PendingGradient> pending(m_operations.size());
    for (std::size_t index = 0; index < std::min(outputs.size(), outputGradients.size()); ++index) {
        const Tensor &output = outputs[index];
        if (output.isDefined() && outputGradients[index].isDefined() && output.data().tapeIndex >= 0) {
            requireShapes(outputGradients[index].shape() == output.shape(), outputGradients[index].shape(),
                          output.shape());
            pending[output.data().tapeIndex].add(detach(outputGradients[index]));
        }
    }
    std::vector<bool> isTarget(m_operations.size());
    for (const Tensor &target : targets)
        isTarget[target.data().tapeIndex] = true;
    std::vector<bool> dependsOnTarget = isTarget;
    for (std::size_t index = 0; index < m_operations.size(); ++index) {
        for (const int inputIndex : m_operations[index].inputIndices)
            dependsOnTarget[index] = dependsOnTarget[index] || (inputIndex >= 0 && dependsOnTarget[inputIndex]);
    }

    for (std::size_t index = m_operations.size(); index-- > 0;) {
        const Operation &operation = m_operations[index];
        PendingGradient &gradient = pending[index];
        if (!gradient.views.empty())
            gradient.add(accumulateViews(operation.shape, std::exchange(gradient.views, {})));
        if (!gradient.total.isDefined())
            continue;
        for (std::size_t operand = 0; operand < operation.inputIndices.size(); ++operand) {
            const int inputIndex = operation.inputIndices[operand];
            if (inputIndex < 0 || !dependsOnTarget[inputIndex])
                continue;
            if (operation.view) {
                pending[inputIndex].views.push_back({operation.view, gradient.total});
            } else {
                const Tensor inputGradient = operation.computeGradient(gradient.total, operand);
                pending[inputIndex].add(sumToShape(inputGradient, m_operations[inputIndex].shape));
            }
        }
        if (!isTarget[index])
            gradient.total = {};
    }
    Tensors gradients;
    for (const Tensor &target : targets)
        gradients.push_back(pending[target.data().tapeIndex].total);
    return gradients;
}

const EvaluationMode &getEvaluationMode()
{
    return currentMode;
}

EvaluationScope::EvaluationScope(EvaluationMode mode)
    : m_previousMode(std::exchange(currentMode, std::move(mode)))
{
}

EvaluationScope::~EvaluationScope()
{
    currentMode = std::move(m_previousMode);
}

EvaluationScope suspendTracking()
{
    return EvaluationScope({.elementCounter = currentMode.elementCounter});
}

Tensor deriveTensor(const Tensor &values, Derivation derivation)
{
    auto data = std::make_shared<TensorData>(values.data());
    data->tapeIndex = -1;
    if (!isInexact(data->dtype)) {
        data->isExact = true;
        data->variances = nullptr;
        return Tensor(std::move(data));
    }
    data->isExact = data->isExact && !derivation.isRounded;
    data->reductionLength = std::max(data->reductionLength, derivation.reductionLength);
    bool requiresGradient = false;
    for (const Tensor &input : derivation.inputs) {
        data->isExact = data->isExact && input.isExact();
        data->reductionLength = std::max(data->reductionLength, input.reductionLength());
        requiresGradient = requiresGradient || input.data().tapeIndex >= 0;
    }
    if (currentMode.tracksVariance && derivation.computeVariance && !data->isExact)
        data->variances = computeResultVariance(values, derivation).data().values;
    if (currentMode.tape != nullptr && requiresGradient && (derivation.computeGradient || derivation.view)) {
        Tape::Operation operation{
            {}, values.shape(), std::move(derivation.computeGradient), std::move(derivation.view)};
        for (const Tensor &input : derivation.inputs)
            operation.inputIndices.push_back(input.data().tapeIndex);
        data->tapeIndex = currentMode.tape->append(std::move(operation));
    }
    return Tensor(std::move(data));
}

Tensor getVariance(const Tensor &tensor)
{
    const TensorData &source = tensor.data();
    auto data = std::make_shared<TensorData>();
    if (source.variances) {
        data->layout = source.layout;
        data->values = source.variances;
        return Tensor(std::move(data));
    }
    // A kernel may round a Python number to the dtype of the other operand.
    const double number = source.isNumber && source.layout.shape.empty() ? getNumber(tensor) : 0;
    data->layout = {tensor.shape(), Sizes(tensor.shape().size())};
    data->values = Tensor(roundToDType(number, DType::BFloat16) == number ? 0 : number * number).data().values;
    return Tensor(std::move(data));
}

Tensor detach(const Tensor &input)
{
    if (input.data().tapeIndex < 0)
        return input;
    auto data = std::make_shared<TensorData>(input.data());
    data->tapeIndex = -1;
    return Tensor(std::move(data));
}

Tensor checkpointFunction(Tensor (*function)(const Tensors &), const Tensors &inputs)
{
    const auto evaluate = [function](const Tensors &operands, Tape *tape) {
        const EvaluationScope scope({tape, currentMode.tracksVariance, currentMode.elementCounter});
        return function(operands);
    };
    // The tape requests the gradient of one operand at a time, and one evaluation gives them all.
    struct Cache
    {
        Tensor outputGradient;
        Tensors inputGradients;
    };
    const auto computeGradient
        = [evaluate, inputs, cache = std::make_shared<Cache>()](const Tensor &gradient, std::size_t operand) {
              if (!cache->outputGradient.isDefined() || &cache->outputGradient.data() != &gradient.data()) {
                  Tape tape;
                  Tensors operands, variables;
                  for (const Tensor &input : inputs) {
                      variables.push_back(tape.addVariable(input));
                      operands.push_back(input.data().tapeIndex >= 0 ? variables.back() : input);
                  }
                  *cache = {gradient, tape.propagateGradients({evaluate(operands, &tape)}, {gradient}, variables)};
              }
              const Tensor &inputGradient = cache->inputGradients[operand];
              return inputGradient.isDefined() ? inputGradient : makeFull(inputs[operand].shape(), 0);
          };
    return attachGradient(evaluate(inputs, nullptr), inputs, computeGradient);
}

Tensor attachGradient(const Tensor &values, const Tensors &inputs, GradientRule rule)
{
    return deriveTensor(values, {.inputs = inputs, .computeGradient = std::move(rule)});
}

} // namespace driftscope::reference
