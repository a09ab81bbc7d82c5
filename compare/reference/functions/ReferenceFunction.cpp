// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/ReferenceFunction.h"

#include "base/Diagnostic.h"
#include "compare/reference/functions/Call.h"
#include "compare/reference/tensor/Tape.h"

#include <algorithm>
#include <cmath>
#include <new>
#include <utility>

namespace driftscope::reference {

struct GradientContext
{
    Tape tape;
    EvaluationMode mode; ///< For the backward pass.
    Tensors outputs;
    std::vector<ArgumentTensor> variables;
    std::vector<ArgumentTensor> lastStepInputs;
};

namespace {

constexpr int maximumListDepth = 4;

void requireRepresentable(const Tensor &tensor)
{
    const DTypeTraits &traits = getTraits(tensor.dtype());
    if (traits.family == DTypeFamily::Complex || traits.family == DTypeFamily::Unknown)
        throw Error({}, TranslatableMessage::tr("The dtype %1 is not supported.").arg(traits.name));
    if (traits.family == DTypeFamily::Integer && tensor.hasElements() && traits.bytes == 8
        && isAnyNonzero(abs(tensor) >= 0x1p53))
        throw Error({}, TranslatableMessage::tr("An integer is too large for float64."));
}

/// Validates the tensors in @p argument, and puts those that require a gradient on the tape.
void prepareArgument(Argument &argument, const ArgumentTensor &position, int depth, GradientContext &context)
{
    Call::require(depth <= maximumListDepth, position.argumentName);
    for (std::size_t index = 0; index < argument.items.size(); ++index)
        prepareArgument(argument.items[index], {position.argumentName, index}, depth + 1, context);
    if (argument.kind != ArgumentKind::Tensor)
        return;
    requireRepresentable(argument.tensor);
    argument.tensor = detach(argument.tensor);
    if (argument.requiresGradient && isInexact(argument.tensor.dtype())) {
        argument.tensor = context.tape.addVariable(argument.tensor);
        context.variables.push_back({position.argumentName, position.itemIndex, argument.tensor});
    }
}

/// Makes @p tensor row-major, and applies the wrap-around of an integer dtype.
Tensor finishResult(const Tensor &tensor)
{
    if (!tensor.isDefined())
        return tensor;
    if (isInexact(tensor.dtype()))
        return detach(tensor).toContiguous();
    requireRepresentable(relabelDType(tensor, DType::Int64));
    return castTo(relabelDType(detach(tensor), DType::Float64), tensor.dtype()).toContiguous();
}

void evaluateCall(const ReferenceFunction &function, const Arguments &arguments, const Tensors &recordedOutputs,
                  GradientContext &context, ReferenceResult &result)
{
    Call call(arguments, recordedOutputs);
    const Tensors outputs = function.compute(call);
    call.requireAllRead();
    context.outputs.append_range(outputs);
    for (const Tensor &input : call.lastStepInputs())
        context.lastStepInputs.push_back({.tensor = input});
    const EvaluationScope scope = suspendTracking();
    for (const Tensor &output : outputs)
        result.outputs.push_back(finishResult(output));
    for (const ArgumentTensor &written : call.writtenArguments())
        result.writtenArguments.push_back({written.argumentName, written.itemIndex, finishResult(written.tensor)});
}

void evaluateForeach(const ReferenceFunction &function, const Arguments &arguments, const Tensors &recordedOutputs,
                     GradientContext &context, ReferenceResult &result)
{
    std::size_t itemCount = 0;
    for (const NamedArgument &argument : arguments)
        itemCount = std::max(itemCount, argument.value.items.size());
    Call::require(itemCount > 0, "input");
    for (std::size_t index = 0; index < itemCount; ++index) {
        Arguments itemArguments;
        for (const auto &[name, value] : arguments) {
            const bool isList = value.kind == ArgumentKind::List;
            Call::require(!isList || value.items.size() == itemCount, name);
            // _foreach_addcmul and _foreach_addcdiv accept a vector of scalars.
            const bool isVector = value.kind == ArgumentKind::Tensor && name == "value" && value.tensor.rank() == 1;
            itemArguments.push_back({name, isList ? value.items[index] : value});
            if (isVector)
                itemArguments.back().value
                    = Argument::fromReal(getNumber(select(value.tensor, 0, std::int64_t(index))));
        }
        const Tensors recorded = index < recordedOutputs.size() ? Tensors{recordedOutputs[index]} : Tensors{};
        evaluateCall(function, itemArguments, recorded, context, result);
    }
}

template<typename Function>
auto catchErrors(Function function) -> std::expected<decltype(function()), TranslatableMessage>
{
    try {
        return function();
    } catch (const Error &error) {
        return std::unexpected(error.diagnostic().message);
    } catch (const std::bad_alloc &) {
        return std::unexpected(TranslatableMessage::tr("There is not enough memory to recompute the call."));
    }
}

} // namespace

std::expected<ReferenceResult, TranslatableMessage>
evaluateFunction(const ReferenceFunction &function, Arguments arguments, const EvaluationOptions &options)
{
    return catchErrors([&] {
        auto context = std::make_shared<GradientContext>();
        context->mode = {nullptr, options.tracksErrorScale, std::make_shared<ElementCounter>()};
        for (auto &[name, value] : arguments) {
            if (name != "out") // It may be uninitialized.
                prepareArgument(value, {name}, 0, *context);
        }
        const EvaluationScope scope({&context->tape, options.tracksErrorScale, context->mode.elementCounter});
        ReferenceResult result;
        (options.isForeach ? evaluateForeach : evaluateCall)(function, arguments, options.recordedOutputs, *context,
                                                             result);
        if (!context->variables.empty())
            result.gradientContext = std::move(context);
        return result;
    });
}

std::expected<std::vector<ArgumentTensor>, TranslatableMessage>
computeGradients(const ReferenceResult &result, const Tensors &outputGradients, GradientScope scope)
{
    return catchErrors([&] {
        if (!result.gradientContext)
            return std::vector<ArgumentTensor>();
        const GradientContext &context = *result.gradientContext;
        const bool usesMarks = scope == GradientScope::LastStep && !context.lastStepInputs.empty();
        std::vector<ArgumentTensor> gradients = usesMarks ? context.lastStepInputs : context.variables;
        Tensors targets;
        for (const ArgumentTensor &gradient : gradients)
            targets.push_back(gradient.tensor);
        const EvaluationScope evaluationScope(context.mode);
        const Tensors values = context.tape.propagateGradients(context.outputs, outputGradients, targets);
        for (std::size_t index = 0; index < targets.size(); ++index) {
            const Tensor value = values[index].isDefined() ? values[index] : makeFull(targets[index].shape(), 0);
            // A gradient is cast to the dtype of its tensor, which may be narrower than that of the result.
            const DType dtype = targets[index].dtype();
            gradients[index].tensor
                = (value.isExact() ? castTo(value, dtype) : relabelDType(value, dtype)).toContiguous();
        }
        return gradients;
    });
}

} // namespace driftscope::reference
