// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"

#include <cmath>

namespace driftscope::reference {
namespace {

struct AdamState
{
    Tensor parameter;
    Tensor firstMoment;
    Tensor secondMoment;

    void updateMoments(Call &call, const Tensor &gradient)
    {
        const Tensor beta1 = call.getNumber("beta1"), beta2 = call.getNumber("beta2");
        firstMoment = beta1 * firstMoment + (1 - beta1) * gradient;
        secondMoment = beta2 * secondMoment + (1 - beta2) * square(gradient);
    }

    /// The powers are those of beta1 and beta2 for the bias correction.
    void updateParameter(double rate, const Tensor &scale, const Tensor &beta1Power, const Tensor &beta2Power,
                         double epsilon)
    {
        parameter = parameter - rate * (firstMoment / (1 - beta1Power)) / (sqrt(scale / (1 - beta2Power)) + epsilon);
    }
};

Tensors getOptimizerList(Call &call, std::string_view name, std::size_t count)
{
    Tensors tensors = call.getTensors(name);
    Call::require(tensors.size() == count, name);
    return tensors;
}

Tensor getStepGradient(Call &call, const Tensor &gradient)
{
    const Tensor unscaled = call.has("grad_scale") ? gradient / call.getNumber("grad_scale") : gradient;
    return call.getBoolean("maximize") ? -unscaled : unscaled;
}

Tensors applyFusedAdam(Call &call, bool decouplesDecay)
{
    const Tensors parameters = call.getTensors("params");
    const std::size_t count = parameters.size();
    const bool keepsMaximum = call.getBoolean("amsgrad");
    call.ignore({"max_exp_avg_sqs"});
    call.requireDefault("found_inf", 0);
    const Tensors gradients = getOptimizerList(call, "grads", count),
                  steps = getOptimizerList(call, "state_steps", count);
    const Tensors firstMoments = getOptimizerList(call, "exp_avgs", count),
                  secondMoments = getOptimizerList(call, "exp_avg_sqs", count);
    const Tensors maxima = keepsMaximum ? getOptimizerList(call, "max_exp_avg_sqs", count) : Tensors{};
    const double rate = call.getNumber("lr"), decay = call.getNumber("weight_decay");
    for (std::size_t index = 0; index < count; ++index) {
        AdamState state{parameters[index], firstMoments[index], secondMoments[index]};
        const Tensor gradient = getStepGradient(call, gradients[index]);
        state.updateMoments(call, decouplesDecay || decay == 0 ? gradient : gradient + decay * state.parameter);
        if (decouplesDecay)
            state.parameter = state.parameter * (1 - rate * decay);
        const Tensor scale = keepsMaximum ? clamp(state.secondMoment, maxima[index], {}) : state.secondMoment;
        const double step = getNumber(steps[index]);
        state.updateParameter(rate, scale, std::pow(call.getNumber("beta1"), step),
                              std::pow(call.getNumber("beta2"), step), call.getNumber("eps"));
        call.writeArgument("params", state.parameter, index);
        call.writeArgument("exp_avgs", state.firstMoment, index);
        call.writeArgument("exp_avg_sqs", state.secondMoment, index);
        if (keepsMaximum)
            call.writeArgument("max_exp_avg_sqs", scale, index);
    }
    return {};
}

AdamState getNpuAdamState(Call &call)
{
    const Tensors state = getOptimizerList(call, "out", 3);
    return {state[0], state[1], state[2]};
}

Tensors applyNpuAdamW(Call &call)
{
    AdamState state = getNpuAdamState(call);
    call.ignore({"max_grad_norm"});
    const double rate = call.getNumber("lr");
    state.updateMoments(call, getStepGradient(call, call.getTensor("grad")));
    state.parameter = state.parameter * (1 - rate * call.getNumber("weight_decay"));
    const Tensor scale = call.getBoolean("amsgrad") ? clamp(state.secondMoment, call.getTensor("max_grad_norm"), {})
                                                    : state.secondMoment;
    state.updateParameter(rate, scale, call.getNumber("beta1_power") * call.getNumber("beta1"),
                          call.getNumber("beta2_power") * call.getNumber("beta2"), call.getNumber("epsilon"));
    return {state.parameter, state.firstMoment, state.secondMoment};
}

Tensors applyNpuAdam(Call &call)
{
    AdamState state = getNpuAdamState(call);
    call.ignore({"use_locking"});
    const Tensor gradient = call.getTensor("grad"), beta1 = call.getNumber("beta1");
    state.updateMoments(call, gradient);
    const Tensor rate
        = call.getNumber("lr") * sqrt(1 - call.getTensor("beta2_power")) / (1 - call.getTensor("beta1_power"));
    const Tensor direction
        = call.getBoolean("use_nesterov") ? state.firstMoment * beta1 + (1 - beta1) * gradient : state.firstMoment;
    return {state.parameter - rate * direction / (sqrt(state.secondMoment) + call.getNumber("epsilon")),
            state.firstMoment, state.secondMoment};
}

} // namespace

void addOptimizerFunctions(FunctionTable &table)
{
    table.add("fused_adam", [](Call &call) { return applyFusedAdam(call, false); });
    table.add("fused_adamw", [](Call &call) { return applyFusedAdam(call, true); });
    table.add("npu_apply_adam", applyNpuAdam);
    table.add("npu_apply_adam_w", applyNpuAdamW);
}

} // namespace driftscope::reference
