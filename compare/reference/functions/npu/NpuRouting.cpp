// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"

#include <algorithm>

namespace driftscope::reference {
namespace {

Tensor sortStably(const Tensor &keys)
{
    return sortIndices(flatten(keys), false, keys.elementCount());
}

/// The rows of @p rows at @p indices, and zeros for an index out of range.
Tensor selectRowsOrZeros(const Tensor &rows, const Tensor &indices)
{
    const Tensor isMissing = (indices < 0) | (indices >= static_cast<double>(rows.size(0)));
    return fillMasked(selectIndices(rows, 0, fillMasked(indices, isMissing, 0)), unsqueeze(isMissing, -1), 0);
}

/// The token of each of @p assignments, which are row-major indices into @p experts.
Tensor findTokens(const Tensor &assignments, const Tensor &experts)
{
    return floor(assignments / static_cast<double>(experts.rank() > 1 ? experts.size(-1) : 1));
}

Tensor countExperts(const Tensor &experts, std::int64_t expertCount)
{
    const Tensor isValid = (experts >= 0) & (experts < static_cast<double>(expertCount));
    return scatterIndices(makeFull({expertCount}, 0, DType::Int64), 0, fillMasked(experts, !isValid, 0), isValid,
                          ScatterMode::Add);
}

Tensors gateBySoftmax(Call &call)
{
    const Tensor scores = softmax(call.getTensor("x"), -1),
                 expected = sortIndices(scores, true, call.getInteger("k", 1));
    // Kernels may rank the scores after rounding them.
    const Selection selection{.tolerance = 4 * getTraits(scores.dtype()).unitRoundoff};
    const Tensor experts = adoptTiedIndices(scores, expected, call.getRecordedOutput(1, expected.shape()), selection);
    const Tensor isFinished = unsqueeze(call.getTensor("finished", 0), -1);
    return {gather(scores, -1, experts), fillMasked(experts, isFinished, static_cast<double>(scores.size(-1)))};
}

Tensors gateByGroups(Call &call)
{
    constexpr double tolerance = 0x1p-20; // The scores are float32.
    call.requireDefault("renorm", 0);
    const Tensor logits = call.getTensor("x");
    const bool usesSigmoid = call.getBoolean("norm_type"), sumsTopTwo = call.getBoolean("group_select_mode");
    const std::int64_t count = call.getInteger("k"), groupCount = call.getInteger("group_count", 1);
    const Tensor scores = usesSigmoid ? sigmoid(logits) : softmax(logits, -1);
    const Tensor groups = unflatten(applyAffine(detach(scores), {}, call.getTensor("bias", {})), 1, {groupCount, -1});
    Tensor groupScores = sum(gather(groups, -1, sortIndices(groups, true, sumsTopTwo ? 2 : 1)), {-1});
    const Tensor recorded = call.getRecordedOutput(1, {logits.size(0), count});
    if (recorded.isDefined()) { // Among tied groups, those that the kernel used win.
        const Tensor usedGroups = unsqueeze(floor(recorded / static_cast<double>(groups.size(2))), 1);
        const Tensor isUsed = !!sum(isEqual(usedGroups, unsqueeze(makeRange(groupCount), 1)), {-1});
        groupScores = groupScores + tolerance * abs(groupScores) * isUsed;
    }
    const Tensor bestGroups = sortIndices(groupScores, true, call.getInteger("k_group", 1));
    const Tensor isDropped = scatter(makeFull(groupScores.shape(), 1), 1, bestGroups, 0, ScatterMode::Assign);
    const Tensor candidates = flatten(fillMasked(groups, unsqueeze(isDropped, -1), -infinity), 1);
    const Tensor experts
        = adoptTiedIndices(candidates, sortIndices(candidates, true, count), recorded, {.tolerance = tolerance});
    const Tensor weights = gather(scores, 1, experts);
    const double epsilon = call.getNumber("eps", 1e-20);
    const Tensor normalized = usesSigmoid ? weights / (sum(weights, {1}, true) + epsilon) : weights;
    return {normalized * call.getNumber("routed_scaling_factor", 1), experts,
            call.getBoolean("out_flag") ? scores : Tensor()};
}

Tensors initializeRouting(Call &call)
{
    const Tensor tokens = call.getTensor("x"), experts = call.getTensor("expert_idx"), order = sortStably(experts);
    const Tensor rows = selectIndices(flatten(call.getTensor("row_idx")), 0, order);
    const auto tokenCount = static_cast<double>(tokens.size(0));
    Call::require(call.getInteger("active_num") >= tokens.size(0), "active_num");
    return {selectIndices(tokens, 0, rows - tokenCount * floor(rows / tokenCount)), sortStably(rows),
            selectIndices(flatten(experts), 0, order)};
}

/// Each expert gets `expert_capacity` rows: further tokens are dropped, and missing ones are zeros.
Tensor padExpertRows(Call &call, const Tensor &sortedRows, const Tensor &counts)
{
    const Tensor slots = makeRange(call.getInteger("expert_capacity"));
    const Tensor starts = unsqueeze(scanLinear({}, counts) - counts, 1);
    return selectRowsOrZeros(sortedRows, where(slots < unsqueeze(counts, 1), starts + slots, -1));
}

Tensors initializeRoutingV2(Call &call)
{
    call.requireDefault("quant_mode", -1);
    call.ignore({"expert_capacity", "scale", "offset"}); // Without quantization, the scales only follow their rows.
    const Tensor assignments = call.getTensor("expert_idx");
    const Sizes range = call.getIntegers("active_expert_range");
    const std::int64_t expertCount = call.getInteger("expert_num", -1),
                       countType = call.getInteger("expert_tokens_num_type", 0);
    Call::require(range.size() == 2 || (range.empty() && expertCount > 0), "active_expert_range");
    const std::int64_t activeCount = range.empty() ? expertCount : range[1] - range[0];
    const Tensor experts = flatten(assignments) - static_cast<double>(range.empty() ? 0 : range[0]);
    const Tensor counts = countExperts(experts, activeCount),
                 order = sortStably(fillMasked(experts, experts < 0, infinity));
    const Tensor sortedRows = selectIndices(call.getTensor("x"), 0, findTokens(order, assignments));
    const bool hasCounts = call.getBoolean("expert_tokens_num_flag") && countType != 2,
               isScatterMap = call.getBoolean("row_idx_type");
    const std::int64_t rowLimit = call.getInteger("active_num", -1);
    if (call.getBoolean("drop_pad_mode"))
        return {padExpertRows(call, sortedRows, counts), {}, hasCounts ? counts : Tensor()};
    const Tensor rows = slice(sortedRows, 0, 0, rowLimit > 0 ? std::min(rowLimit, order.size(0)) : order.size(0));
    const Tensor usedCount = sumAll(counts), positions = sortStably(order);
    const Tensor rowMap = isScatterMap ? adoptUnspecified(call, 1, order, makeRange(order.size(0)) >= usedCount)
                                       : fillMasked(positions, positions >= usedCount, -1);
    return {adoptUnspecified(call, 0, rows, unsqueeze(makeRange(rows.size(0)) >= usedCount, 1)), rowMap,
            !hasCounts           ? Tensor()
                : countType == 0 ? scanLinear({}, counts)
                                 : counts};
}

Tensors permuteTokens(Call &call)
{
    call.requireDefault("padded_mode", 0);
    const Tensor experts = call.getTensor("indices"), order = sortStably(experts);
    const std::int64_t total = order.size(0), limit = call.getInteger("num_out_tokens", 0);
    const Tensor kept = slice(order, 0, 0, limit > 0 ? std::min(limit, total) : total + limit);
    return {selectIndices(call.getTensor("tokens"), 0, findTokens(kept, experts)), sortStably(order)};
}

Tensor unpermuteTokens(Call &call)
{
    call.requireDefault("padded_mode", 0);
    call.ignore({"restore_shape"}); // It applies only to the padded mode.
    const Tensor permuted = call.getTensor("permuted_tokens");
    Tensor rows = selectRowsOrZeros(permuted, call.getTensor("sorted_indices"));
    if (!call.has("probs"))
        return rows;
    const Tensor weights = call.getTensor("probs");
    return relabelDType(sum(unflatten(rows, 0, weights.shape()) * unsqueeze(weights, -1), {1}), permuted.dtype());
}

Tensor finalizeRouting(Call &call)
{
    const Tensor scales = call.getTensor("scales", {}), rowMap = call.getTensor("expanded_src_to_dst_row");
    const std::int64_t givenCount = call.getInteger("k", 1), count = scales.isDefined() ? scales.size(1) : givenCount;
    const Tensor sources = call.getInteger("drop_pad_mode", 0) >= 2 ? reshape(rowMap, {-1, count})
                                                                    : transpose(reshape(rowMap, {count, -1}));
    const Tensor expanded = flatten(call.getTensor("expanded_permuted_rows"), 0, -2),
                 experts = call.getTensor("export_for_source_row", {});
    Tensor rows = selectRowsOrZeros(expanded, sources);
    if (call.has("bias")) {
        // Releases differ in whether a dropped row still adds its bias.
        Call::require(!isAnyNonzero(sources < 0), "bias");
        rows = rows + selectIndices(call.getTensor("bias"), 0, experts);
    }
    const Tensor total = sum(scales.isDefined() ? rows * unsqueeze(scales, -1) : rows, {1});
    return relabelDType(
        applyAffine(applyAffine(total, {}, call.getTensor("skip1", {})), {}, call.getTensor("skip2", {})),
        expanded.dtype());
}

} // namespace

void addNpuRoutingFunctions(FunctionTable &table)
{
    table.addAmbiguous("npu_moe_gating_top_k_softmax", gateBySoftmax);
    table.addAmbiguous("npu_moe_gating_top_k", gateByGroups);
    table.add("npu_moe_init_routing", initializeRouting);
    table.addAmbiguous("npu_moe_init_routing_v2", initializeRoutingV2);
    table.add("npu_moe_compute_expert_tokens", [](Call &call) {
        return scanLinear({},
                          countExperts(call.getTensor("sorted_expert_for_source_row"), call.getInteger("num_expert")));
    });
    table.add("npu_moe_token_permute", permuteTokens);
    table.add("npu_moe_token_unpermute", unpermuteTokens);
    table.add("npu_moe_finalize_routing", finalizeRouting);
}

} // namespace driftscope::reference
