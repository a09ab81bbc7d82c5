// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/functions/Call.h"

/// Definitions that PyTorch's operators and the fused NPU operators share. An undefined weight or bias is omitted.
namespace driftscope::reference {

Tensor applyAffine(const Tensor &input, const Tensor &weight, const Tensor &bias);
Tensor applyLinear(const Tensor &input, const Tensor &weight, const Tensor &bias);
Tensor applyRelu(const Tensor &input);
Tensor applySilu(const Tensor &input);
Tensor applyGelu(const Tensor &input, bool usesTanh);
/// The GELU that the argument `approximate` selects.
Tensor applyGelu(Call &call, const Tensor &input);
Tensor applyLogSigmoid(const Tensor &input);

struct Normalization
{
    Tensor output;
    Tensor mean; ///< Like the next two, with the normalized axes kept at size 1.
    Tensor variance;
    Tensor inverseDeviation;
};
Normalization standardize(const Tensor &input, const Sizes &axes, double epsilon);
Normalization normalizeGroups(const Tensor &input, std::int64_t groupCount, const Tensor &weight, const Tensor &bias,
                              double epsilon);
/// Normalizes the last @p axisCount axes, and returns the result and the inverse root mean square.
Tensors normalizeRootMeanSquare(const Tensor &input, std::int64_t axisCount, const Tensor &weight, double epsilon);

/// Whether each key is more than @p before positions before its query or more than @p after positions after it.
Tensor makeBandMask(std::int64_t queryCount, std::int64_t keyCount, std::int64_t before, std::int64_t after);
/// Repeats the heads, on axis -3, of a key or value until it has as many as @p query.
Tensor expandHeads(const Tensor &input, const Tensor &query);
/// The softmax of the last axis, and 0 in a row whose scores are all -inf.
Tensor applySafeSoftmax(const Tensor &scores);

/// The axes before the last two broadcast. Only the first three members are required.
struct AttentionOperands
{
    Tensor query; ///< Already scaled.
    Tensor key;
    Tensor value;
    Tensor bias;
    Tensor isExcluded;
    Tensor sink; ///< An additional score in each row, whose value is 0.
};
/// Evaluates a large call one head at a time.
Tensor applyAttention(const AttentionOperands &operands);

/// @p result, with output @p outputIndex of the record where @p isUnspecified, since a kernel may leave any value
/// there. The gradient must be 0 at those elements.
Tensor adoptUnspecified(Call &call, std::size_t outputIndex, const Tensor &result, const Tensor &isUnspecified);

/// @p result with a gradient that gives an error, for a call whose last autograd step depends on the backend.
Tensor rejectGradient(const Tensor &result);

/// The loss that `target`, `weight`, `ignore_index`, `reduction` and `label_smoothing` define.
Tensor computeClassificationLoss(Call &call, const Tensor &logProbabilities);

struct Selection
{
    bool isDescending = true;
    bool isOrdered = true;
    double tolerance = 0; ///< The relative difference up to which two scores are tied.
};
/// For each row, @p recorded if it selects distinct elements of the last axis of @p scores that tie with those that
/// @p expected selects; otherwise @p expected. @p recorded may be undefined.
Tensor adoptTiedIndices(const Tensor &scores, const Tensor &expected, const Tensor &recorded,
                        const Selection &selection);

/// Converts row-major indices into @p shape to one tensor of indices for each axis.
Tensors unravelIndices(Tensor indices, const Sizes &shape);

} // namespace driftscope::reference
