// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"

namespace driftscope::reference {
namespace {

/// Maps each pair (a, b) to (-b, a). A pair is two adjacent elements, or one from each half of the last axis.
Tensor rotatePairs(const Tensor &input, bool isInterleaved)
{
    const Tensors pair = splitHalves(isInterleaved ? unflatten(input, -1, {-1, 2}) : input, -1);
    return reshape(concatenate({-pair[1], pair[0]}, -1), input.shape());
}

Tensor applyRotation(const Tensor &input, const Tensor &cosine, const Tensor &sine, bool isInterleaved)
{
    return input * cosine + rotatePairs(input, isInterleaved) * sine;
}

bool isInterleavedMode(Call &call)
{
    return call.getChoice("rotary_mode", {"half", "interleave"}) == "interleave";
}

Tensors rotateQueryAndKey(Call &call)
{
    call.ignore({"layout"}); // The angles broadcast in every layout.
    Tensors outputs;
    for (const char *name : {"query", "key"})
        outputs.push_back(
            applyRotation(call.getTensor(name), call.getTensor("cos"), call.getTensor("sin"), isInterleavedMode(call)));
    return outputs;
}

/// Each row of the cache holds the cosines and then the sines of one position. It may cover only part of a head.
Tensors rotateByCachedAngles(Call &call)
{
    const bool isInterleaved = !call.getBoolean("is_neox_style");
    Tensors angles = splitHalves(
        selectIndices(call.getTensor("cos_sin_cache"), 0, reshape(call.getTensor("positions"), {-1, 1})), -1);
    for (Tensor &values : angles)
        values = isInterleaved ? repeatInterleave(values, -1, 2) : concatenate({values, values}, -1);
    const std::int64_t headSize = call.getInteger("head_size"), rotatedSize = angles[0].size(-1);
    for (const char *name : {"query", "key"}) {
        const Tensor tokens = call.getTensor(name);
        const Tensors parts
            = split(reshape(tokens, {angles[0].size(0), -1, headSize}), -1, {rotatedSize, headSize - rotatedSize});
        call.writeArgument(
            name,
            reshape(concatenate({applyRotation(parts[0], angles[0], angles[1], isInterleaved), parts[1]}, -1),
                    tokens.shape()));
    }
    return {};
}

Tensors normalizeWithGamma(Call &call, const Tensor &input)
{
    const Tensor gamma = call.getTensor("gamma");
    const Tensors result = normalizeRootMeanSquare(input, gamma.rank(), gamma, call.getNumber("epsilon", 1e-6));
    return {relabelDType(result[0], input.dtype()), detach(result[1])};
}

Tensors computeFusedCrossEntropy(Call &call)
{
    call.requireDefault("lse_square_scale_for_zloss", 0);
    call.ignore({"return_zloss"});
    const Tensor logProbabilities = logSoftmax(call.getInput(), 1);
    return {flatten(computeClassificationLoss(call, logProbabilities)), detach(logProbabilities)};
}

Tensor computeGroupNormSwish(Call &call, std::string_view groupCountName)
{
    const Tensor normalized
        = normalizeGroups(call.getInput(), call.getInteger(groupCountName), call.getTensor("weight", {}),
                          call.getTensor("bias", {}), call.getNumber("eps", 1e-5))
              .output;
    return normalized * sigmoid(normalized * call.getNumber("swish_scale", 1));
}

/// Needs the operands of every rank, so `x1`, `x2`, `bias` and `x3` are lists.
Tensor computeAllReducedProduct(Call &call)
{
    Call::require(call.get("x1").kind == ArgumentKind::List, "hcom");
    call.ignore({"hcom", "comm_turn", "comm_mode"});
    call.getChoice("reduce_op", {"sum"});
    const Tensors left = call.getTensors("x1"), right = call.getTensors("x2");
    Call::require(left.size() == right.size(), "x2");
    Tensors products;
    for (std::size_t rank = 0; rank < left.size(); ++rank)
        products.push_back(matmul(left[rank], right[rank]));
    for (const char *name : {"bias", "x3"}) {
        for (const Tensor &term : call.getTensors(name))
            products.push_back(expand(term, products.empty() ? Sizes{} : products[0].shape()));
    }
    return sum(stack(products, 0), {0});
}

void addRotations(FunctionTable &table)
{
    table.add("npu_apply_rotary_pos_emb", rotateQueryAndKey);
    table.add("npu_rotary_embedding", rotateByCachedAngles);
    table.add("npu_rotary_mul", [](Call &call) {
        const Tensor input = call.getInput();
        const bool isInterleaved = isInterleavedMode(call);
        const Tensor rotated
            = call.has("rotate") ? matmul(input, call.getTensor("rotate")) : rotatePairs(input, isInterleaved);
        return input * call.getTensor("r1") + rotated * call.getTensor("r2");
    });
    table.add("npu_rotary_position_embedding", [](Call &call) {
        const std::int64_t mode = call.getInteger("mode", 0);
        Call::require(mode == 0 || mode == 1, "mode");
        return applyRotation(call.getInput(), call.getTensor("cos"), call.getTensor("sin"), mode == 1);
    });
}

} // namespace

void addNpuLayerFunctions(FunctionTable &table)
{
    addRotations(table);
    table.add("npu_add_rms_norm", [](Call &call) {
        const Tensor total = call.getTensor("x1") + call.getTensor("x2");
        // Kernels differ in whether the inverse root mean square is that of the rounded sum.
        return Tensors{normalizeWithGamma(call, total)[0], {}, total};
    });
    table.add("npu_cross_entropy_loss", computeFusedCrossEntropy);
    table.add("npu_softmax_cross_entropy_with_logits",
              [](Call &call) { return -sum(call.getTensor("labels") * logSoftmax(call.getInput(), -1), {-1}); });
    table.add("npu_mm_all_reduce_base", computeAllReducedProduct);
    table.add("npu_transpose", [](Call &call) {
        call.ignore({"require_contiguous"});
        return permute(call.getInput(), call.getIntegers("perm"));
    });
    table.add("npu_confusion_transpose", [](Call &call) {
        const Sizes axes = call.getIntegers("perm"), shape = call.getIntegers("shape");
        return call.getBoolean("transpose_first") ? reshape(permute(call.getInput(), axes), shape)
                                                  : permute(reshape(call.getInput(), shape), axes);
    });
    table.setIndependence(Independence::Batch);
    table.add("npu_group_norm_silu", [](Call &call) { return computeGroupNormSwish(call, "group"); });
    table.add("npu_group_norm_swish", [](Call &call) { return computeGroupNormSwish(call, "num_groups"); });
    table.setIndependence(Independence::Rows);
    table.add("npu_rms_norm", [](Call &call) { return normalizeWithGamma(call, call.getInput()); });
    table.setIndependence(Independence::BeforeDim);
    table.add("npu_swiglu", [](Call &call) {
        const Tensors halves = splitHalves(call.getInput(), call.getInteger("dim", -1));
        return applySilu(halves[0]) * halves[1];
    });
    table.setIndependence(Independence::Elements);
    table.add("npu_gelu", [](Call &call) { return applyGelu(call, call.getInput()); });
    table.addUnary("npu_fast_gelu", [](const Tensor &x) { return x * sigmoid(1.702 * x); });
}

} // namespace driftscope::reference
