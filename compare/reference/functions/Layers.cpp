// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/Layers.h"

#include "base/Diagnostic.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace driftscope::reference {

namespace {

/// @p operands are the members of AttentionOperands. A tensor without axes stands for an omitted one.
Tensor computeAttention(const Tensors &operands)
{
    const Tensor &bias = operands[3], &isExcluded = operands[4], &sink = operands[5];
    Tensor scores = matmul(operands[0], transpose(operands[1]));
    if (bias.rank() > 0)
        scores = scores + bias;
    if (isExcluded.rank() > 0)
        scores = fillMasked(scores, isExcluded, -infinity);
    if (sink.rank() == 0)
        return matmul(applySafeSoftmax(scores), operands[2]);
    const Tensor sinkColumn = expand(sink, joinSizes(getSizes(scores, 0, scores.rank() - 1), {1}));
    return matmul(padConstant(softmax(concatenate({scores, sinkColumn}, -1), -1), -1, 0, -1), operands[2]);
}

/// With @p isCheckpointed, the backward pass recomputes each head, so that the scores of only one are in memory.
Tensor computeAttentionByHead(const Tensors &operands, std::span<const std::int64_t> batchShape, bool isCheckpointed)
{
    if (batchShape.empty())
        return isCheckpointed ? checkpointFunction(computeAttention, operands) : computeAttention(operands);
    Tensors results;
    for (std::int64_t index = 0; index < batchShape[0]; ++index) {
        Tensors parts = operands;
        for (Tensor &part : parts) {
            if (part.rank() == std::ssize(batchShape) + 2)
                part = select(part, 0, part.size(0) == 1 ? 0 : index);
        }
        results.push_back(computeAttentionByHead(parts, batchShape.subspan(1), isCheckpointed));
    }
    return stack(results, 0);
}

} // namespace

Tensor applyAffine(const Tensor &input, const Tensor &weight, const Tensor &bias)
{
    const Tensor scaled = weight.isDefined() ? input * weight : input;
    const Tensor result = bias.isDefined() ? scaled + bias : scaled;
    requireShapes(result.shape() == input.shape(), input.shape(), result.shape());
    return result;
}

Tensor applyLinear(const Tensor &input, const Tensor &weight, const Tensor &bias)
{
    return applyAffine(matmul(input, weight.rank() == 1 ? weight : transpose(weight)), {}, bias);
}

Tensor applyRelu(const Tensor &input)
{
    return fillMasked(input, input <= 0, 0);
}

Tensor applySilu(const Tensor &input)
{
    return input * sigmoid(input);
}

Tensor applyGelu(const Tensor &input, bool usesTanh)
{
    constexpr double tanhSlope = std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
    return 0.5 * input
        * (1
           + (usesTanh ? tanh(tanhSlope * (input + 0.044715 * pow(input, 3)))
                       : erf(input * (std::numbers::sqrt2 / 2))));
}

Tensor applyGelu(Call &call, const Tensor &input)
{
    return applyGelu(input, call.getChoice("approximate", {"none", "tanh"}) == "tanh");
}

Tensor applyLogSigmoid(const Tensor &input)
{
    return mapElements(
        input, [](double x) { return std::min(x, 0.0) - std::log1p(std::exp(-std::abs(x))); }, ResultKind::Float,
        [](const Tensor &x, const Tensor &) { return sigmoid(-x); });
}

Normalization standardize(const Tensor &input, const Sizes &axes, double epsilon)
{
    const Tensor average = mean(input, axes, true);
    const Tensor centered = input - average;
    const Tensor variance = mean(square(centered), axes, true);
    const Tensor inverseDeviation = rsqrt(variance + epsilon);
    return {centered * inverseDeviation, average, variance, inverseDeviation};
}

Normalization normalizeGroups(const Tensor &input, std::int64_t groupCount, const Tensor &weight, const Tensor &bias,
                              double epsilon)
{
    requireShapes(groupCount > 0 && input.size(1) % groupCount == 0, input.shape(), {groupCount});
    Normalization result = standardize(reshape(input, {input.size(0), groupCount, -1}), {2}, epsilon);
    const auto align
        = [&input](const Tensor &vector) { return vector.isDefined() ? alignToAxis(vector, 1, input.rank()) : vector; };
    result.output = applyAffine(reshape(result.output, input.shape()), align(weight), align(bias));
    return result;
}

Tensors normalizeRootMeanSquare(const Tensor &input, std::int64_t axisCount, const Tensor &weight, double epsilon)
{
    const Tensor inverseRoot = rsqrt(mean(square(input), listAxes(-axisCount, 0), true) + epsilon);
    return {applyAffine(input * inverseRoot, weight, {}), inverseRoot};
}

Tensor makeBandMask(std::int64_t queryCount, std::int64_t keyCount, std::int64_t before, std::int64_t after)
{
    const Tensor distance = makeRange(keyCount) - unsqueeze(makeRange(queryCount), 1);
    return (distance < static_cast<double>(-before)) | (distance > static_cast<double>(after));
}

Tensor expandHeads(const Tensor &input, const Tensor &query)
{
    requireShapes(input.size(-3) > 0 && query.size(-3) % input.size(-3) == 0, query.shape(), input.shape());
    return repeatInterleave(input, -3, query.size(-3) / input.size(-3));
}

Tensor applySafeSoftmax(const Tensor &scores)
{
    const Tensor isEmptyRow = isEqual(amax(detach(scores), {-1}, true), -infinity);
    if (!isAnyNonzero(isEmptyRow))
        return softmax(scores, -1);
    return fillMasked(softmax(fillMasked(scores, isEmptyRow, 0), -1), isEmptyRow, 0);
}

Tensor applyAttention(const AttentionOperands &operands)
{
    const auto makeOptional = [](const Tensor &operand) {
        return !operand.isDefined() ? Tensor(0) : operand.rank() > 0 ? operand : flatten(operand);
    };
    const Tensors list{operands.query,
                       operands.key,
                       operands.value,
                       makeOptional(operands.bias),
                       makeOptional(operands.isExcluded),
                       makeOptional(operands.sink)};
    Sizes batchShape;
    for (const Tensor &operand : list)
        batchShape = broadcastShapes(batchShape, getSizes(operand, 0, std::max(operand.rank() - 2, 0)));
    const std::int64_t headScoreCount = operands.query.size(-2) * operands.key.size(-2);
    const auto headCount = static_cast<double>(makeFull(batchShape, 0).elementCount());
    const bool isLarge = headScoreCount >= (1 << 12) && static_cast<double>(headScoreCount) * headCount > (1 << 22);
    return relabelDType(isLarge ? computeAttentionByHead(list, batchShape, headCount > 1) : computeAttention(list),
                        operands.query.dtype());
}

Tensor adoptUnspecified(Call &call, std::size_t outputIndex, const Tensor &result, const Tensor &isUnspecified)
{
    if (!isAnyNonzero(isUnspecified))
        return result;
    const auto requireSpecified = [](bool condition) {
        if (!condition)
            throw Error({}, TranslatableMessage::tr("The operator's definition leaves some elements unspecified."));
    };
    const Tensor recorded = call.getRecordedOutput(outputIndex, result.shape());
    requireSpecified(recorded.isDefined());
    return attachGradient(fillMasked(detach(result), isUnspecified, recorded), {result},
                          [=](const Tensor &gradient, std::size_t) {
                              requireSpecified(!isAnyNonzero(isUnspecified & gradient));
                              return gradient;
                          });
}

Tensor rejectGradient(const Tensor &result)
{
    return attachGradient(result, {result}, [](const Tensor &, std::size_t) -> Tensor {
        throw Error({}, TranslatableMessage::tr("The operator has no reference for its backward record."));
    });
}

Tensor adoptTiedIndices(const Tensor &scores, const Tensor &expected, const Tensor &recorded,
                        const Selection &selection)
{
    if (!recorded.isDefined() || expected.elementCount() == 0)
        return expected;
    const auto isAll = [](const Tensor &flags) { return !sum(!flags, {-1}, true); };
    const std::int64_t count = expected.size(-1);
    const auto sortRows = [count](const Tensor &rows, bool isDescending) {
        return gather(rows, -1, sortIndices(rows, isDescending, count));
    };
    const Tensor isInRange = isAll((recorded >= 0) & (recorded < static_cast<double>(scores.size(-1))));
    const Tensor candidate = where(isInRange, recorded, expected);
    const Tensor sorted = sortRows(candidate, false);
    const Tensor isDistinct = isAll(slice(sorted, -1, 0, count - 1) < slice(sorted, -1, 1, count - 1));
    const Tensor picked = gather(detach(scores), -1, candidate);
    const Tensor actual = selection.isOrdered ? picked : sortRows(picked, selection.isDescending);
    const Tensor best = gather(detach(scores), -1, expected);
    const Tensor isTied = isEqual(actual, best) | (isNan(actual) & isNan(best))
        | (isFinite(best) & (abs(actual - best) <= selection.tolerance * abs(best)));
    return relabelDType(where(isDistinct & isAll(isTied), candidate, expected), DType::Int64);
}

Tensors unravelIndices(Tensor indices, const Sizes &shape)
{
    Tensors coordinates(shape.size());
    for (std::size_t axis = shape.size(); axis-- > 0;) {
        const auto size = static_cast<double>(shape[axis]);
        const Tensor quotient = floor(indices / size);
        coordinates[axis] = relabelDType(indices - quotient * size, DType::Int64);
        indices = quotient;
    }
    return coordinates;
}

} // namespace driftscope::reference
