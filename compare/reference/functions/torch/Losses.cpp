// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"

#include <array>
#include <numbers>

namespace driftscope::reference {
namespace {

/// Reads the name, the legacy arguments, or the integer that ATen uses.
std::string_view getLossReduction(Call &call)
{
    if (call.has("size_average") || call.has("reduce")) {
        call.ignore({"reduction"});
        const bool isMean = call.getBoolean("size_average", true);
        return !call.getBoolean("reduce", true) ? "none" : isMean ? "mean" : "sum";
    }
    if (call.get("reduction").kind != ArgumentKind::Integer)
        return call.getChoice("reduction", {"mean", "sum", "none", "batchmean"});
    constexpr std::array<std::string_view, 3> names{"none", "mean", "sum"};
    const std::int64_t index = call.getInteger("reduction");
    Call::require(index >= 0 && index < std::ssize(names), "reduction");
    return names[index];
}

/// For a loss that PyTorch differentiates in one step.
Tensor reduceLosses(Call &call, const Tensor &losses)
{
    const std::string_view reduction = getLossReduction(call);
    if (reduction == "none")
        return losses;
    if (reduction == "batchmean")
        return call.markLastStepInput(sumAll(losses)) / static_cast<double>(losses.size(0));
    return reduction == "sum" ? sumAll(losses) : mean(flatten(losses), {0});
}

/// For a loss that PyTorch composes of other operators, so that the reduction is its last step.
Tensor reduceComposedLosses(Call &call, const Tensor &losses)
{
    return reduceLosses(call, call.markLastStepInput(losses));
}

Tensor applyLossWeight(Call &call, const Tensor &losses)
{
    return applyAffine(losses, call.getTensor("weight", {}), {});
}

Tensor getResidual(Call &call)
{
    return call.getInput() - call.getTensor("target");
}

/// Quadratic below @p threshold and linear above it, with slope @p threshold.
Tensor computeHuberLosses(const Tensor &residual, double threshold)
{
    return where(abs(residual) < threshold, 0.5 * square(residual), threshold * (abs(residual) - 0.5 * threshold));
}

Tensor computeBinaryCrossEntropy(Call &call)
{
    const Tensor input = call.getInput(), target = call.getTensor("target");
    const Tensor logPositive = clamp(log(detach(input)), -100, {}),
                 logNegative = clamp(log1p(-detach(input)), -100, {});
    const Tensor losses = attachGradient(
        (target - 1) * logNegative - target * logPositive, {input, target},
        [input, target](const Tensor &gradient, std::size_t operand) {
            return gradient
                * (operand == 0 ? (input - target) / clamp((1 - input) * input, roundToDType(1e-12, DType::Float32), {})
                                : log1p(-input) - log(input));
        });
    return reduceLosses(call, applyLossWeight(call, losses));
}

Tensor computeLogitCrossEntropy(Call &call)
{
    const Tensor input = call.getInput(), target = call.getTensor("target");
    const Tensor scale = call.has("pos_weight") ? (call.getTensor("pos_weight") - 1) * target + 1 : Tensor();
    // This form of the logarithm gives the gradient the terms that cancel in PyTorch's, and so their error scale.
    const Tensor logPositive = input + applyLogSigmoid(-input);
    return reduceLosses(call, applyLossWeight(call, (1 - target) * input - applyAffine(logPositive, scale, {})));
}

Tensor computeKlDivergence(Call &call)
{
    const Tensor input = call.getInput(), target = call.getTensor("target");
    if (call.getBoolean("log_target"))
        return reduceComposedLosses(call, call.markLastStepInput(exp(target)) * call.markLastStepInput(target - input));
    return reduceComposedLosses(call,
                                target * log(fillMasked(target, !target, 1)) - call.markLastStepInput(target * input));
}

Tensor computePoissonLoss(Call &call)
{
    const Tensor input = call.getInput(), target = call.getTensor("target");
    const double epsilon = call.getNumber("eps", 1e-8);
    const bool isLogarithm = call.getBoolean("log_input", true);
    Tensor losses = (isLogarithm ? exp(input) : input)
        - call.markLastStepInput(target * (isLogarithm ? input : log(input + epsilon)));
    if (call.getBoolean("full")) {
        const Tensor count = fillMasked(target, target <= 1, 1);
        losses = losses + where(target <= 1, 0, count * log(count) - count + 0.5 * log(2 * std::numbers::pi * count));
    }
    return reduceComposedLosses(call, losses);
}

Tensor computeGaussianLoss(Call &call)
{
    Tensor variance = call.getTensor("var");
    if (variance.rank() > 0 && variance.rank() < call.getInput().rank())
        variance = unsqueeze(variance, -1);
    variance = attachGradient(clamp(detach(variance), call.getNumber("eps", 1e-6), {}), {variance},
                              [](const Tensor &gradient, std::size_t) { return gradient; });
    const Tensor losses = 0.5 * call.markLastStepInput(log(variance) + square(getResidual(call)) / variance);
    return reduceComposedLosses(call, call.getBoolean("full") ? losses + 0.5 * log(2 * std::numbers::pi) : losses);
}

Tensor computeCosineEmbeddingLoss(Call &call)
{
    const Tensor first = call.getTensor("input1"), second = call.getTensor("input2"), target = call.getTensor("target");
    const Tensor cosine
        = sum(first * second, {-1}) / sqrt((sum(square(first), {-1}) + 1e-12) * (sum(square(second), {-1}) + 1e-12));
    const Tensor dissimilar = where(isEqual(target, -1), clamp(cosine - call.getNumber("margin", 0), 0, {}), 0);
    return reduceComposedLosses(call, where(isEqual(target, 1), 1 - cosine, dissimilar));
}

Tensor computeTripletLoss(Call &call)
{
    const auto measureDistance = [&call](std::string_view first, std::string_view second) {
        return vectorNorm(call.getTensor(first) - call.getTensor(second) + call.getNumber("eps", 1e-6),
                          call.getNumber("p", 2), {-1});
    };
    Tensor negative = measureDistance("anchor", "negative");
    if (call.getBoolean("swap"))
        negative = amin(stack({negative, measureDistance("positive", "negative")}, 0), {0});
    const Tensor violation = call.getNumber("margin", 1) + measureDistance("anchor", "positive") - negative;
    return reduceComposedLosses(call, clamp(call.markLastStepInput(violation), 0, {}));
}

Tensor computeMultiMarginLoss(Call &call)
{
    const Tensor input = call.getInput(),
                 target = reshape(call.getTensor("target"), joinSizes(getSizes(input, 0, input.rank() - 1), {1}));
    const Tensor violations
        = pow(applyRelu(call.getNumber("margin", 1) - gather(input, -1, target) + input), call.getNumber("p", 1));
    const Tensor losses = mean(fillMasked(violations, isEqual(makeRange(input.size(-1)), target), 0), {-1}, true);
    return reduceLosses(
        call, squeeze(call.has("weight") ? losses * selectIndices(call.getTensor("weight"), 0, target) : losses, -1));
}

/// The negative log-likelihood of @p labels under @p logProbabilities, which has shape [time, class].
Tensor computeAlignmentLoss(const Tensor &logProbabilities, const Tensor &labels, double blank)
{
    // The states are the labels, with a blank before and after each.
    const Tensor states = padConstant(flatten(padConstant(unsqueeze(labels, 1), 1, 1, 0, blank)), 0, 0, 1, blank);
    const std::int64_t stateCount = states.size(0);
    const auto shiftStates = [stateCount](const Tensor &values, std::int64_t distance) {
        return slice(padConstant(values, 0, distance, 0, -infinity), 0, 0, stateCount);
    };
    const Tensor emissions = selectIndices(logProbabilities, 1, states),
                 forbidsSkip = isEqual(states, shiftStates(states, 2));
    Tensor scores = fillMasked(select(emissions, 0, 0), makeRange(stateCount) > 1, -infinity);
    for (std::int64_t time = 1; time < emissions.size(0); ++time) {
        const Tensor predecessors
            = stack({scores, shiftStates(scores, 1), fillMasked(shiftStates(scores, 2), forbidsSkip, -infinity)}, 0);
        scores = logSumExp(predecessors, {0}) + select(emissions, 0, time);
    }
    return -logSumExp(fillMasked(scores, makeRange(stateCount) < static_cast<double>(stateCount - 2), -infinity), {0});
}

Tensor computeCtcLoss(Call &call)
{
    const Tensor input = call.getTensor("log_probs"), targets = call.getTensor("targets");
    const Sizes inputLengths = call.getIntegers("input_lengths"), targetLengths = call.getIntegers("target_lengths");
    requireShape(input.rank() == 3 && input.size(0) * input.size(1) <= (1 << 18)
                     && std::ssize(inputLengths) == input.size(1) && inputLengths.size() == targetLengths.size(),
                 input.shape());
    Tensors sequenceLosses;
    for (std::int64_t batch = 0, start = 0; batch < input.size(1); start += targetLengths[batch++]) {
        const Tensor labels = targets.rank() == 1 ? slice(targets, 0, start, targetLengths[batch])
                                                  : slice(select(targets, 0, batch), 0, 0, targetLengths[batch]);
        sequenceLosses.push_back(computeAlignmentLoss(slice(select(input, 1, batch), 0, 0, inputLengths[batch]), labels,
                                                      call.getNumber("blank", 0)));
    }
    Tensor losses = stack(sequenceLosses, 0);
    if (call.getBoolean("zero_infinity"))
        losses = fillMasked(losses, isEqual(losses, infinity), 0);
    return rejectGradient(reduceLosses(
        call, getLossReduction(call) == "mean" ? losses / clamp(makeIndices(targetLengths), 1, {}) : losses));
}

void addRankingLosses(FunctionTable &table)
{
    table.add("margin_ranking_loss", [](Call &call) {
        const Tensor violation = call.getNumber("margin", 0)
            - call.getTensor("target") * (call.getTensor("input1") - call.getTensor("input2"));
        return reduceComposedLosses(call, clamp(call.markLastStepInput(violation), 0, {}));
    });
    table.add("hinge_embedding_loss", [](Call &call) {
        const Tensor input = call.getInput(), target = call.getTensor("target");
        const Tensor dissimilar = fillMasked(clamp(call.getNumber("margin", 1) - input, 0, {}), isEqual(target, 1), 0);
        return reduceComposedLosses(call, dissimilar + fillMasked(input, isEqual(target, -1), 0));
    });
    table.add("soft_margin_loss", [](Call &call) {
        return reduceLosses(call, -applyLogSigmoid(call.getInput() * call.getTensor("target")));
    });
    table.add("multilabel_soft_margin_loss", [](Call &call) {
        const Tensor input = call.getInput(), target = call.getTensor("target");
        const Tensor losses
            = applyLossWeight(call, (target - 1) * applyLogSigmoid(-input) - target * applyLogSigmoid(input));
        return reduceComposedLosses(call,
                                    call.markLastStepInput(sum(losses, {-1})) / static_cast<double>(input.size(-1)));
    });
    table.add("cosine_embedding_loss", computeCosineEmbeddingLoss);
    table.add("triplet_margin_loss", computeTripletLoss);
    table.add("multi_margin_loss", computeMultiMarginLoss);
}

} // namespace

Tensor computeClassificationLoss(Call &call, const Tensor &logProbabilities)
{
    const int classAxis = logProbabilities.rank() == 1 ? 0 : 1;
    const auto classCount = static_cast<double>(logProbabilities.size(classAxis));
    const Tensor target = call.getTensor("target"), weight = call.getTensor("weight", {});
    const double smoothing = call.getNumber("label_smoothing", 0), ignoredIndex = call.getNumber("ignore_index", -100);
    const std::string_view reduction = getLossReduction(call);
    const Tensor weighted = applyAffine(
        logProbabilities, weight.isDefined() ? alignToAxis(weight, classAxis, logProbabilities.rank()) : weight, {});
    const auto reduce = [&](const Tensor &losses, const Tensor &divisor) {
        return reduction == "none" ? losses : reduction == "sum" ? sumAll(losses) : sumAll(losses) / divisor;
    };
    if (isInexact(target.dtype())) {
        requireShapes(target.shape() == logProbabilities.shape(), logProbabilities.shape(), target.shape());
        const Tensor products
            = sum(weighted * (smoothing > 0 ? target * (1 - smoothing) + smoothing / classCount : target), {classAxis});
        const Tensor total = -call.markLastStepInput(reduction == "none" ? products : sumAll(products));
        return reduction == "mean" ? call.markLastStepInput(total) / static_cast<double>(products.elementCount())
                                   : total;
    }
    const Tensor isIgnored = isEqual(target, ignoredIndex), classes = fillMasked(target, isIgnored, 0);
    const Tensor divisor
        = sumAll(weight.isDefined() ? fillMasked(selectIndices(weight, 0, classes), isIgnored, 0) : !isIgnored);
    const Tensor picked = squeeze(gather(weighted, classAxis, unsqueeze(classes, classAxis)), classAxis);
    requireShapes(picked.elementCount() * weighted.size(classAxis) == weighted.elementCount(), weighted.shape(),
                  target.shape());
    Tensor loss = reduce(fillMasked(-picked, isIgnored, 0), divisor);
    if (smoothing > 0)
        loss = (1 - smoothing) * loss
            + smoothing / classCount * reduce(fillMasked(-sum(weighted, {classAxis}), isIgnored, 0), divisor);
    const bool endsWithReshape = reduction == "none" && logProbabilities.rank() > 2 && logProbabilities.rank() != 4;
    return smoothing > 0 || endsWithReshape ? call.markLastStepInput(loss) : loss;
}

void addLossFunctions(FunctionTable &table)
{
    table.add("nll_loss", [](Call &call) { return computeClassificationLoss(call, call.getInput()); });
    table.add("cross_entropy", [](Call &call) {
        const Tensor logits = call.getInput();
        return computeClassificationLoss(call, call.markLastStepInput(logSoftmax(logits, logits.rank() == 1 ? 0 : 1)));
    });
    table.add("mse_loss", [](Call &call) { return reduceLosses(call, square(getResidual(call))); });
    table.add("l1_loss",
              [](Call &call) { return reduceComposedLosses(call, abs(call.markLastStepInput(getResidual(call)))); });
    table.add("huber_loss", [](Call &call) {
        return reduceLosses(call, computeHuberLosses(getResidual(call), call.getNumber("delta", 1)));
    });
    table.add("smooth_l1_loss", [](Call &call) {
        const double beta = call.getNumber("beta", 1);
        return beta == 0 ? reduceComposedLosses(call, abs(getResidual(call)))
                         : reduceLosses(call, computeHuberLosses(getResidual(call), beta) / beta);
    });
    table.add("binary_cross_entropy", computeBinaryCrossEntropy);
    table.add("binary_cross_entropy_with_logits", computeLogitCrossEntropy);
    table.add("ctc_loss", computeCtcLoss);
    table.add("kl_div", computeKlDivergence);
    table.add("poisson_nll_loss", computePoissonLoss);
    table.add("gaussian_nll_loss", computeGaussianLoss);
    addRankingLosses(table);
}

} // namespace driftscope::reference
