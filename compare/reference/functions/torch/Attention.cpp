// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"

#include <cmath>

namespace driftscope::reference {
namespace {

Tensor computeScaledDotProductAttention(Call &call)
{
    call.requireDefault("dropout_p", 0);
    const Tensor query = call.getTensor("query");
    Tensor key = call.getTensor("key"), value = call.getTensor("value");
    if (call.getBoolean("enable_gqa")) {
        key = expandHeads(key, query);
        value = expandHeads(value, query);
    }
    AttentionOperands operands{query * call.getNumber("scale", 1 / std::sqrt(query.size(-1))), key, value};
    if (call.getBoolean("is_causal"))
        operands.isExcluded = makeBandMask(query.size(-2), key.size(-2), maximumElementCount, 0);
    if (const Tensor mask = call.getTensor("attn_mask", {}); mask.isDefined() && mask.dtype() == DType::Bool)
        operands.isExcluded = operands.isExcluded.isDefined() ? operands.isExcluded | !mask : !mask;
    else
        operands.bias = mask;
    // The last step of the unfused implementation is a view or a cast, and that of a fused kernel is the whole call.
    return call.markLastStepInput(applyAttention(operands));
}

/// Projects `query`, `key` or `value` from [sequence, batch, embedding] to [batch, head, sequence, head size].
Tensor projectHeads(Call &call, std::string_view name, std::string_view weightName, std::int64_t part)
{
    const std::int64_t size = call.getTensor("query").size(-1);
    const Tensor weight = call.getBoolean("use_separate_proj_weight")
        ? call.getTensor(weightName)
        : slice(call.getTensor("in_proj_weight"), 0, part * size, size);
    const Tensor bias
        = call.has("in_proj_bias") ? slice(call.getTensor("in_proj_bias"), 0, part * size, size) : Tensor();
    const Tensor projected = applyLinear(call.getTensor(name), weight, bias);
    return permute(
        reshape(projected, {projected.size(0), -1, call.getInteger("num_heads"), size / call.getInteger("num_heads")}),
        {1, 2, 0, 3});
}

Tensors computeMultiHeadAttention(Call &call)
{
    call.ignore(
        {"embed_dim_to_check", "is_causal", "dropout_p", "average_attn_weights"}); // is_causal describes attn_mask.
    call.requireDefault("add_zero_attn", 0);
    Call::require(!call.getBoolean("training", true) || call.getNumber("dropout_p", 0) == 0, "dropout_p");
    Call::require(call.getInteger("num_heads") > 0, "num_heads");
    const Tensor query = projectHeads(call, "query", "q_proj_weight", 0);
    Tensor scores = matmul(query / std::sqrt(query.size(-1)), transpose(projectHeads(call, "key", "k_proj_weight", 1)));
    const auto applyMask = [&scores](const Tensor &mask) {
        scores = mask.dtype() == DType::Bool ? fillMasked(scores, mask, -infinity) : scores + mask;
    };
    if (const Tensor mask = call.getTensor("attn_mask", {}); mask.isDefined())
        applyMask(mask.rank() == 3 ? reshape(mask, scores.shape()) : mask);
    if (call.has("key_padding_mask"))
        applyMask(reshape(call.getTensor("key_padding_mask"), {-1, 1, 1, scores.size(-1)}));
    const bool returnsWeights = call.getBoolean("need_weights", true);
    Tensor weights = returnsWeights ? softmax(scores, -1) : applySafeSoftmax(scores);
    const Tensor heads = permute(matmul(weights, projectHeads(call, "value", "v_proj_weight", 2)), {2, 0, 1, 3});
    const Tensor output = applyLinear(reshape(heads, call.getTensor("query").shape()),
                                      call.getTensor("out_proj_weight"), call.getTensor("out_proj_bias", {}));
    if (call.getBoolean("average_attn_weights", true))
        weights = mean(weights, {1});
    return {call.markLastStepInput(output),
            !returnsWeights          ? Tensor()
                : output.rank() == 2 ? squeeze(weights, 0)
                                     : weights};
}

} // namespace

void addAttentionFunctions(FunctionTable &table)
{
    table.add("multi_head_attention_forward", computeMultiHeadAttention);
    table.setIndependence(Independence::Matrices);
    table.add("scaled_dot_product_attention", computeScaledDotProductAttention);
}

} // namespace driftscope::reference
