// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"

namespace driftscope::reference {
namespace {

/// Rounds and saturates to int8. Close to a half, the kernel's own rounding error decides, so its choice is adopted.
Tensor quantizeToInt8(Call &call, const Tensor &values, double unitRoundoff = 0x1p-11)
{
    const DType recordedDType = call.getRecordedDType(0);
    Call::require(recordedDType == DType::Int8 || recordedDType == DType::Unknown, "dtype");
    const Tensor saturated = clamp(detach(values), -128, 127), recorded = call.getRecordedOutput(0, values.shape());
    const Tensor expected = fillMasked(round(saturated), isNan(saturated), 0);
    if (!recorded.isDefined())
        return relabelDType(expected, DType::Int8);
    const Tensor isPermitted = abs(recorded - saturated) <= 0.5 + 2 * unitRoundoff * (abs(saturated) + 1);
    return relabelDType(where(isPermitted | isNan(saturated), recorded, expected), DType::Int8);
}

/// Rejects a packed tensor: int4 values in int32, or a scale and an offset in int64.
Tensor requireUnpacked(const Tensor &tensor, std::string_view name)
{
    Call::require(!tensor.isDefined() || isInexact(tensor.dtype()) || tensor.dtype() == DType::Int8, name);
    return tensor;
}

Tensor getUnpacked(Call &call, std::string_view name)
{
    return requireUnpacked(call.getTensor(name, {}), name);
}

/// (weight + offset) * scale, where each row of the parameters covers @p groupSize rows of the weight, or all for 0.
Tensor dequantizeWeight(const Tensor &weight, const Tensor &scale, const Tensor &offset, std::int64_t groupSize)
{
    const auto expandGroups = [&](const Tensor &parameter) {
        return groupSize == 0 || !parameter.isDefined()
            ? parameter
            : slice(repeatInterleave(parameter, 0, groupSize), 0, 0, weight.size(0));
    };
    return applyAffine(applyAffine(weight, {}, expandGroups(offset)), expandGroups(scale), {});
}

/// An integer @p bias is added before scaling, and a floating-point one after it.
Tensor scaleProduct(const Tensor &product, const Tensor &scale, const Tensor &rowScale, const Tensor &bias)
{
    const bool isBiasEarly = bias.isDefined() && !isInexact(bias.dtype());
    const Tensor accumulated = isInexact(product.dtype()) ? product : relabelDType(product, DType::Int32);
    const Tensor scaled = applyAffine(applyAffine(accumulated, {}, isBiasEarly ? bias : Tensor()), scale, {});
    return applyAffine(scaled, rowScale.isDefined() ? unsqueeze(rowScale, -1) : rowScale,
                       isBiasEarly ? Tensor() : bias);
}

Tensors computeQuantizedProduct(Call &call)
{
    const DType dtype = call.getResultDType("output_dtype", DType::Int8);
    const Tensor product = matmul(getUnpacked(call, "x1"), getUnpacked(call, "x2"));
    const Tensor scale = getUnpacked(call, "scale"), offset = call.getTensor("offset", {});
    Call::require(scale.rank() == 1, "scale");
    Call::require(dtype == DType::Int8 || (isInexact(dtype) && !offset.isDefined()), "output_dtype");
    const Tensor result = scaleProduct(product, scale, getUnpacked(call, "pertoken_scale"), call.getTensor("bias", {}));
    // For int8 the hardware keeps 10 mantissa bits of the scale.
    return {dtype == DType::Int8 ? quantizeToInt8(call, applyAffine(result, {}, offset), 0x1p-10)
                                 : relabelDType(result, dtype)};
}

Tensors computeWeightQuantizedProduct(Call &call)
{
    call.ignore({"inner_precise"});
    const Tensor input = call.getTensor("x");
    const Tensor weight
        = dequantizeWeight(getUnpacked(call, "weight"), getUnpacked(call, "antiquant_scale"),
                           getUnpacked(call, "antiquant_offset"), call.getInteger("antiquant_group_size", 0));
    const Tensor result
        = relabelDType(applyAffine(matmul(input, weight), {}, call.getTensor("bias", {})), input.dtype());
    if (!call.has("quant_scale"))
        return {result};
    const Tensor scaled = applyAffine(result, getUnpacked(call, "quant_scale"), getUnpacked(call, "quant_offset"));
    return {quantizeToInt8(call, scaled, 2 * getTraits(input.dtype()).unitRoundoff)};
}

Tensors quantizeDynamically(Call &call)
{
    call.getChoice("quant_mode", {"pertoken"});
    call.requireDefault("dst_type_max", 0);
    Call::require(call.getResultDType("dst_type", DType::Int8) == DType::Int8, "dst_type");
    Tensor smoothing = call.getTensor("smooth_scales", {});
    const Tensor input = call.getInput();
    if (call.has("group_index")) { // It holds the end row of each group.
        const Tensor rows
            = reshape(makeRange(flatten(input, 0, -2).size(0)), joinSizes(getSizes(input, 0, input.rank() - 1), {1}));
        smoothing = selectIndices(smoothing, 0, sum(rows >= call.getTensor("group_index"), {-1}));
    }
    const Tensor values = applyAffine(relabelDType(input, DType::Float32), smoothing, {});
    const Tensor scale = amax(abs(values), {-1}, true) / 127;
    return {quantizeToInt8(call, values / scale), squeeze(scale, -1)};
}

/// The entry of group @p index in an argument that is a list of groups, or one tensor with a leading group axis.
Tensor getGroupEntry(const Tensors &entries, std::int64_t index, bool isStacked)
{
    if (entries.empty())
        return {};
    requireShapes(isStacked || index < std::ssize(entries), {std::ssize(entries)}, {index});
    return isStacked ? select(entries[0], 0, index) : entries[index];
}

struct GroupList
{
    Sizes indices;
    Sizes sizes;
};

/// @p type 0 holds cumulative ends, 1 sizes, and 2 pairs of an index and a size.
GroupList parseGroupList(const Sizes &numbers, std::int64_t type)
{
    Call::require(type >= 0 && type <= 2 && !numbers.empty(), "group_list_type");
    GroupList groups;
    for (std::int64_t index = 0; index < std::ssize(numbers) / (type == 2 ? 2 : 1); ++index) {
        groups.indices.push_back(type == 2 ? numbers[2 * index] : index);
        groups.sizes.push_back(type == 2 ? numbers[2 * index + 1]
                                         : numbers[index] - (type == 0 && index > 0 ? numbers[index - 1] : 0));
    }
    return groups;
}

/// The groups of @p axis, followed by what no group covers.
Tensors splitGroups(const Tensor &input, std::int64_t axis, const GroupList &groups)
{
    return split(
        input, axis,
        joinSizes(groups.sizes, {input.size(axis) - saturateInteger(getNumber(sumAll(makeIndices(groups.sizes))))}));
}

Tensors multiplyGroups(Call &call, std::int64_t listType, bool joinsOutputs)
{
    Tensors inputs = call.getTensors("x");
    const Tensors weights = call.getTensors("weight"), biases = call.getTensors("bias"),
                  scales = call.getTensors("scale");
    const Tensors weightScales = call.getTensors("antiquant_scale"),
                  weightOffsets = call.getTensors("antiquant_offset");
    Tensors rowScales = call.getTensors("per_token_scale");
    Call::require(!inputs.empty() && !weights.empty(), "weight");
    const bool isSplit = call.has("group_list") && inputs.size() == 1,
               splitsReducedAxis = call.getInteger("group_type", 0) == 2;
    const GroupList groups = isSplit ? parseGroupList(call.getIntegers("group_list"), listType)
                                     : GroupList{listAxes(0, std::ssize(inputs))};
    Call::require(!splitsReducedAxis || (isSplit && weights.size() == 1 && weights[0].rank() == 2 && listType != 2),
                  "group_type");
    const Tensors weightGroups = splitsReducedAxis ? splitGroups(weights[0], 0, groups) : weights;
    const bool isStacked = weights.size() == 1 && weights[0].rank() == 3;
    if (isSplit) {
        inputs = splitGroups(inputs[0], splitsReducedAxis ? 1 : 0, groups);
        rowScales = rowScales.empty() ? rowScales : splitGroups(rowScales[0], 0, groups);
    }
    Tensors products;
    for (std::int64_t position = 0; position < std::ssize(groups.indices); ++position) {
        const auto getEntry
            = [&](const Tensors &entries) { return getGroupEntry(entries, groups.indices[position], isStacked); };
        const Tensor weightScale = getEntry(weightScales), scale = requireUnpacked(getEntry(scales), "scale");
        Call::require(groups.indices[position] >= 0, "group_list");
        Call::require((!weightScale.isDefined() || weightScale.rank() == 1)
                          && (!scale.isDefined() || scale.rank() == 1),
                      "scale");
        const Tensor weight = dequantizeWeight(requireUnpacked(getEntry(weightGroups), "weight"), weightScale,
                                               getEntry(weightOffsets), 0);
        const Tensor product = scaleProduct(matmul(requireUnpacked(inputs[position], "x"), weight), scale,
                                            getGroupEntry(rowScales, position, false), getEntry(biases));
        const DType dtype
            = call.getResultDType("output_dtype", isInexact(inputs[0].dtype()) ? inputs[0].dtype() : product.dtype());
        Call::require(isInexact(dtype) || (dtype == DType::Int32 && !scale.isDefined()), "output_dtype");
        products.push_back(relabelDType(product, dtype));
    }
    if (!joinsOutputs || splitsReducedAxis)
        return joinsOutputs ? Tensors{stack(products, 0)} : products;
    const Tensor joined = concatenate(products, 0),
                 result = padConstant(joined, 0, 0, isSplit ? inputs.back().size(0) : 0);
    return {adoptUnspecified(
        call, 0, result,
        alignToAxis(makeRange(result.size(0)) >= static_cast<double>(joined.size(0)), 0, result.rank()))};
}

} // namespace

void addNpuQuantizationFunctions(FunctionTable &table)
{
    table.addAmbiguous("npu_quant_matmul", computeQuantizedProduct);
    table.addAmbiguous("npu_weight_quant_batchmatmul", computeWeightQuantizedProduct);
    table.addAmbiguous("npu_dynamic_quant", quantizeDynamically);
    table.addAmbiguous("npu_grouped_matmul", [](Call &call) {
        call.requireDefault("act_type", 0);
        call.ignore({"tuning_config"});
        return multiplyGroups(call, call.getInteger("group_list_type", 0), call.getInteger("split_item", 0) >= 2);
    });
    // MindSpeed's first version lists the end of each group and its second the sizes. Every row is in a group.
    table.addAmbiguous("npu_gmm", [](Call &call) {
        call.requireDefault("gemm_fusion", 0);
        call.requireDefault("group_type", 0);
        call.ignore({"original_weight"});
        const bool listsSizes = getNumber(sumAll(makeIndices(call.getIntegers("group_list"))))
            == static_cast<double>(call.getTensor("x").size(0));
        return multiplyGroups(call, listsSizes ? 1 : 0, true);
    });
}

} // namespace driftscope::reference
