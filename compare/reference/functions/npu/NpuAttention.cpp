// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/reference/functions/FunctionTable.h"
#include "compare/reference/functions/Layers.h"

#include <algorithm>
#include <string>

namespace driftscope::reference {
namespace {

constexpr std::int64_t unboundedDistance = 2147483647;

/// Converts from a layout such as "BSH" or "TND" to [batch, head, sequence, head size]. Packed tokens are one batch.
Tensor convertFromLayout(const Tensor &input, std::string_view layout, std::int64_t headCount)
{
    requireShape(input.rank() == std::ssize(layout), input.shape());
    if (layout.contains('T'))
        return unsqueeze(layout == "TND" ? transpose(input, 0, 1) : input, 0);
    const Tensor heads = layout.ends_with('H') ? unflatten(input, 2, {headCount, -1}) : input;
    return layout == "BNSD" ? heads : transpose(layout == "SBH" ? transpose(heads, 0, 1) : heads, 1, 2);
}

Tensor convertToLayout(const Tensor &input, std::string_view layout)
{
    if (layout.contains('T'))
        return layout == "TND" ? transpose(squeeze(input, 0), 0, 1) : squeeze(input, 0);
    if (layout == "BNSD" || layout == "NBSD")
        return layout == "BNSD" ? input : transpose(input, 0, 1);
    const Tensor tokens = transpose(input, 1, 2);
    return layout == "BSND" ? tokens : flatten(layout == "SBH" ? transpose(tokens, 0, 1) : tokens, 2);
}

/// The positions of one sequence in a tensor of shape [batch, head, sequence, head size].
struct SequenceRange
{
    std::int64_t batchIndex = 0;
    std::int64_t start = 0;
    std::int64_t length = 0;

    Tensor extract(const Tensor &input) const { return slice(select(input, 0, batchIndex), 1, start, length); }
};

using SequenceRanges = std::vector<SequenceRange>;

/// Trailing zeros in @p ends are unused batches.
SequenceRanges splitPacked(Sizes ends)
{
    while (!ends.empty() && ends.back() == 0)
        ends.pop_back();
    SequenceRanges ranges;
    for (const std::int64_t end : ends) {
        const std::int64_t start = ranges.empty() ? 0 : ranges.back().start + ranges.back().length;
        ranges.push_back({0, start, end - start});
    }
    return ranges;
}

/// No length means @p paddedLength, and a single one applies to every batch.
SequenceRanges splitPadded(const Sizes &lengths, std::int64_t batchCount, std::int64_t paddedLength)
{
    requireShapes(batchCount <= (1 << 16) && (lengths.size() <= 1 || std::ssize(lengths) >= batchCount),
                  {std::ssize(lengths)}, {batchCount});
    SequenceRanges ranges;
    for (std::int64_t batch = 0; batch < batchCount; ++batch)
        ranges.push_back({batch, 0, lengths.empty() ? paddedLength : lengths[lengths.size() == 1 ? 0 : batch]});
    return ranges;
}

struct MaskRule
{
    Tensor mask;
    std::int64_t sparseMode = 1;
    std::int64_t before = unboundedDistance;
    std::int64_t after = unboundedDistance;
    Sizes prefixLengths;
};

/// The part of a mask or bias of shape [batch, head, query, key] for one sequence. Leading axes may be missing.
Tensor cropToSequence(const Tensor &matrices, std::int64_t batchIndex, std::int64_t queryCount, std::int64_t keyCount)
{
    const Tensor selected
        = matrices.rank() > 2 ? select(matrices, 0, matrices.size(0) == 1 ? 0 : batchIndex) : matrices;
    return slice(slice(selected, -1, 0, keyCount), -2, 0, selected.size(-2) == 1 ? 1 : queryCount);
}

/// Undefined if no key is excluded.
Tensor findExcludedKeys(const MaskRule &rule, const SequenceRanges &queries, std::size_t index, std::int64_t keyCount)
{
    if (!rule.mask.isDefined())
        return {};
    const std::int64_t queryCount = queries[index].length, offset = keyCount - queryCount, mode = rule.sparseMode;
    if (mode == 0 || mode == 1 || mode == 5) {
        const Tensor isExcluded = !!cropToSequence(rule.mask, queries[index].batchIndex, queryCount, keyCount);
        // Kernels skip whole tiles outside the band, so the mask has to exclude at least what the band does.
        Call::require(mode != 0
                          || !isAnyNonzero(makeBandMask(queryCount, keyCount, rule.before, rule.after) & !isExcluded),
                      "atten_mask");
        return isExcluded;
    }
    // The other modes take a fixed triangular matrix, from which the kernel derives the mask.
    const std::int64_t checkedSize = std::min<std::int64_t>(rule.mask.size(-1), 128);
    const Tensor corner = !!cropToSequence(rule.mask, 0, checkedSize, checkedSize);
    Call::require(!isAnyNonzero(!isEqual(corner, makeBandMask(checkedSize, checkedSize, unboundedDistance, 0))),
                  "atten_mask");
    Call::require(mode >= 2 && mode <= 8, "sparse_mode");
    if (mode == 4 || (mode == 7 && index + 1 == queries.size()) || (mode == 8 && index == 0))
        return makeBandMask(queryCount, keyCount, rule.before - offset, rule.after + offset);
    Tensor isLater = makeBandMask(queryCount, keyCount, unboundedDistance, mode == 2 || mode == 8 ? 0 : offset);
    if (mode != 6)
        return isLater;
    Call::require(index < rule.prefixLengths.size(), "prefix");
    return isLater & (makeRange(keyCount) >= static_cast<double>(rule.prefixLengths[index]));
}

/// An attention call in the layout [batch, head, sequence, head size].
struct SequenceAttention
{
    Tensor query; ///< Already scaled, like `bias`.
    SequenceRanges queries;
    Tensors keys; ///< For each sequence, [head, sequence, head size].
    Tensors values;
    MaskRule maskRule;
    Tensor bias;
    Tensor sink;

    void extractKeys(const Tensor &key, const Tensor &value, const SequenceRanges &ranges)
    {
        for (const SequenceRange &range : ranges) {
            keys.push_back(range.extract(key));
            values.push_back(range.extract(value));
        }
    }
};

/// Returns the result, and whether each row is unspecified because it is padding or has no key.
Tensors attendSequences(const SequenceAttention &attention)
{
    const Tensor &query = attention.query;
    requireShapes(!attention.queries.empty() && attention.queries.size() == attention.keys.size(),
                  {std::ssize(attention.queries)}, {std::ssize(attention.keys)});
    std::vector<ViewSource> results, specifiedRows;
    for (std::size_t index = 0; index < attention.queries.size(); ++index) {
        const SequenceRange range = attention.queries[index];
        const Tensor queries = range.extract(query);
        const std::int64_t keyCount = attention.keys[index].size(1);
        if (range.length == 0 || keyCount == 0)
            continue;
        const Tensor isExcluded = findExcludedKeys(attention.maskRule, attention.queries, index, keyCount);
        const Tensor bias = attention.bias.isDefined()
            ? cropToSequence(attention.bias, range.batchIndex, range.length, keyCount)
            : Tensor();
        const ViewFunction view = [range](const Tensor &target) { return range.extract(target); };
        results.push_back(
            {view,
             applyAttention({queries, expandHeads(attention.keys[index], queries),
                             expandHeads(attention.values[index], queries), bias, isExcluded, attention.sink})});
        specifiedRows.push_back({view,
                                 expand(isExcluded.isDefined() ? sum(!isExcluded, {-1}, true) : Tensor(1),
                                        {queries.size(0), range.length, 1})});
    }
    requireShape(!results.empty(), query.shape());
    return {accumulateViews(joinSizes(getSizes(query, 0, 3), {attention.values[0].size(-1)}), results),
            !accumulateViews(joinSizes(getSizes(query, 0, 3), {1}), specifiedRows)};
}

Tensors computeInLayout(Call &call, const SequenceAttention &attention, std::string_view layout)
{
    const Tensors result = attendSequences(attention);
    return {adoptUnspecified(call, 0, convertToLayout(result[0], layout),
                             convertToLayout(expand(result[1], result[0].shape()), layout))};
}

/// Converts `query` or `key`, and appends its rotary part if the call passes that separately.
Tensor appendRotaryPart(Call &call, std::string_view name, const std::function<Tensor(const Tensor &)> &convert)
{
    const Tensors parts = call.getTensors(name);
    Call::require(parts.size() == 1 && isInexact(parts[0].dtype()), name);
    const Tensor rotary = call.getTensor(std::string(name) + "_rope", {});
    if (!rotary.isDefined())
        return convert(parts[0]);
    return concatenate({convert(parts[0]), convert(rotary)}, -1);
}

Tensors computeFusionAttention(Call &call)
{
    call.ignore({"inner_precise", "gen_mask_parallel", "sync", "softmax_layout", "seed", "offset"});
    call.requireDefault("keep_prob", 1);
    const std::string_view layout = call.getChoice("input_layout", {"BNSD", "BSND", "BSH", "SBH", "TND"});
    const std::int64_t headCount = call.getInteger("head_num"), querySize = call.getTensor("query").size(-1);
    Call::require(headCount > 0 && querySize > 0, "head_num");
    const std::int64_t keyHeadCount = headCount * call.getTensor("key").size(-1) / querySize;
    const auto convertKey = [&](const Tensor &key) { return convertFromLayout(key, layout, keyHeadCount); };
    const Tensor query
        = appendRotaryPart(call, "query", [&](const Tensor &x) { return convertFromLayout(x, layout, headCount); });
    const Tensor key = appendRotaryPart(call, "key", convertKey);
    const double scale = call.getNumber("scale", 1);
    const Sizes queryEnds = call.getIntegers("actual_seq_qlen"), keyEnds = call.getIntegers("actual_seq_kvlen");
    const bool isPacked = layout == "TND";
    SequenceAttention attention{query * scale,
                                isPacked ? splitPacked(queryEnds) : splitPadded({}, query.size(0), query.size(2))};
    attention.extractKeys(key, convertKey(call.getTensor("value")),
                          isPacked ? splitPacked(keyEnds) : splitPadded({}, key.size(0), key.size(2)));
    // Later versions corrected the spelling of these two parameters.
    attention.maskRule = {call.getTensor("atten_mask", {}), call.getInteger("sparse_mode", 0),
                          call.getInteger("pre_tockens", call.getInteger("pre_tokens", unboundedDistance)),
                          call.getInteger("next_tockens", call.getInteger("next_tokens", unboundedDistance)),
                          call.getIntegers("prefix")};
    const std::int64_t biasType = call.getInteger("pse_type", 1);
    Call::require(biasType == 0 || biasType == 1, "pse_type");
    if (const Tensor bias = call.getTensor("pse", {}); bias.isDefined()) {
        Call::require(!isPacked && bias.rank() == 4, "pse");
        attention.bias = biasType == 1 ? bias * scale : bias;
    }
    if (call.has("sink"))
        attention.sink = reshape(call.getTensor("sink"), {-1, 1, 1});
    return computeInLayout(call, attention, layout);
}

/// Gathers each sequence from caches of shape [block, head, position, head size].
void extractPagedKeys(SequenceAttention &attention, const Tensor &keyCache, const Tensor &valueCache,
                      const Tensor &blockTable, const Sizes &lengths)
{
    const std::int64_t blockSize = keyCache.size(2);
    requireShape(blockSize > 0 && blockTable.rank() == 2 && !lengths.empty(), blockTable.shape());
    for (const SequenceRange &range : splitPadded(lengths, std::ssize(attention.queries), 0)) {
        const Tensor blocks
            = slice(select(blockTable, 0, range.batchIndex), 0, 0, (range.length + blockSize - 1) / blockSize);
        const auto gatherBlocks = [&](const Tensor &cache) {
            return slice(flatten(transpose(selectIndices(cache, 0, blocks), 0, 1), 1, 2), 1, 0, range.length);
        };
        attention.keys.push_back(gatherBlocks(keyCache));
        attention.values.push_back(gatherBlocks(valueCache));
    }
}

/// The parameter names that differ between the inference operators.
struct InferenceParameters
{
    std::string_view headCount = "num_heads";
    std::string_view scale = "scale_value";
    std::string_view queryLengths = "actual_seq_lengths";
    std::string_view keyLengths = "actual_seq_lengths_kv";
    std::int64_t defaultAfter = unboundedDistance;
};

Tensors computeInferenceAttention(Call &call, const InferenceParameters &parameters)
{
    call.ignore({"inner_precise", "block_size", "softmax_lse_flag", "return_softmax_lse", "antiquant_mode",
                 "key_antiquant_mode", "value_antiquant_mode"});
    const std::string_view layouts = call.getChoice(
        "input_layout",
        {"BSH", "BSND", "BNSD", "TND", "BNSD_BSND", "BSH_NBSD", "BSND_NBSD", "BNSD_NBSD", "TND_NTD", "NTD_TND"});
    const std::string_view layout = layouts.substr(0, layouts.find('_'));
    const bool isPacked = layout.contains('T'), isPaged = call.has("block_table");
    const std::int64_t headCount = call.getInteger(parameters.headCount, 1),
                       keyHeadCount = call.getInteger("num_key_value_heads", 0);
    const auto convertKey = [&](const Tensor &key) {
        return convertFromLayout(key,
                                 !isPaged              ? layout
                                     : key.rank() == 3 ? "BSH"
                                                       : "BNSD",
                                 keyHeadCount > 0 ? keyHeadCount : headCount);
    };
    const Tensor query
        = appendRotaryPart(call, "query", [&](const Tensor &x) { return convertFromLayout(x, layout, headCount); });
    const Tensor key = appendRotaryPart(call, "key", convertKey), value = appendRotaryPart(call, "value", convertKey);
    const bool isDecoding = !isPacked && query.size(2) == 1;
    const Sizes queryLengths = call.getIntegers(parameters.queryLengths),
                keyLengths = call.getIntegers(parameters.keyLengths);
    SequenceAttention attention{query * call.getNumber(parameters.scale, 1),
                                isPacked
                                    ? splitPacked(queryLengths)
                                    : splitPadded(isDecoding ? Sizes{} : queryLengths, query.size(0), query.size(2))};
    if (isPaged)
        extractPagedKeys(attention, key, value, call.getTensor("block_table"), keyLengths);
    else
        attention.extractKeys(key, value,
                              isPacked ? splitPacked(keyLengths) : splitPadded(keyLengths, key.size(0), key.size(2)));
    attention.maskRule
        = {call.getTensor("atten_mask", {}), call.getInteger("sparse_mode", 0),
           call.getInteger("pre_tokens", unboundedDistance), call.getInteger("next_tokens", parameters.defaultAfter)};
    MaskRule &rule = attention.maskRule;
    Call::require(rule.sparseMode <= 4, "sparse_mode");
    if (isDecoding && rule.mask.isDefined() && !call.has("query_rope"))
        rule = {rule.mask.rank() == 2 ? unsqueeze(rule.mask, 1) : rule.mask};
    return computeInLayout(call, attention, layouts.substr(layouts.find('_') + 1));
}

/// Converts [token, head, head size] or [token, head × head size].
Tensor convertTokens(Call &call, std::string_view name, std::string_view headCountName)
{
    const Tensor tokens = call.getTensor(name);
    return convertFromLayout(reshape(tokens, {tokens.size(0), call.getInteger(headCountName), -1}), "TND", 0);
}

Tensors writeAttentionOutput(Call &call, const SequenceAttention &attention)
{
    const Tensors result = attendSequences(attention);
    Call::require(!isAnyNonzero(result[1]), "query");
    call.writeArgument("out", reshape(convertToLayout(result[0], "TND"), call.getTensor("out").shape()));
    return {};
}

Tensors computeAtbFlashAttention(Call &call)
{
    const SequenceRanges ranges = splitPacked(getIntegers(scanLinear({}, makeIndices(call.getIntegers("seq_len")))));
    SequenceAttention attention{convertTokens(call, "query", "num_heads") * call.getNumber("scale_value"), ranges};
    attention.extractKeys(convertTokens(call, "key", "num_kv_heads"), convertTokens(call, "value", "num_kv_heads"),
                          ranges);
    // An excluded position holds 1 for bfloat16, and a large negative number for float16.
    const Tensor mask = call.getTensor("mask");
    Call::require(mask.rank() == 2 && !isAnyNonzero(mask & !isEqual(mask, 1) & (mask > -9000)), "mask");
    attention.maskRule.mask = mask;
    return writeAttentionOutput(call, attention);
}

Tensors computeAtbPagedAttention(Call &call)
{
    call.ignore({"num_kv_heads", "workspace"});
    const Tensor query = convertTokens(call, "query", "num_heads");
    SequenceAttention attention{query * call.getNumber("scale_value"), splitPacked(listAxes(1, query.size(2) + 1))};
    extractPagedKeys(attention, convertFromLayout(call.getTensor("key_cache"), "BSND", 0),
                     convertFromLayout(call.getTensor("value_cache"), "BSND", 0), call.getTensor("block_table"),
                     call.getIntegers("context_lens"));
    return writeAttentionOutput(call, attention);
}

/// A negative slot is padding.
Tensors storeInCaches(Call &call)
{
    const Tensor slots = call.getTensor("slot_indices"), tokens = findNonzero(slots >= 0);
    for (const std::string name : {"key", "value"}) {
        const Tensor cache = call.getTensor(name + "_cache"),
                     rows = selectIndices(flatten(call.getTensor(name), 1), 0, tokens);
        const Tensor cacheRows = flatten(flatten(cache, 2), 0, 1);
        call.writeArgument(
            name + "_cache",
            reshape(scatterIndices(cacheRows, 0, selectIndices(slots, 0, tokens), rows, ScatterMode::Assign),
                    cache.shape()));
    }
    return {};
}

Tensors computeScaledMaskedSoftmax(Call &call)
{
    call.requireDefault("fixed_triu_mask", 0);
    const Tensor mask = call.getTensor("mask");
    const Tensor result
        = applySafeSoftmax(fillMasked(call.getTensor("x") * call.getNumber("scale", 1), mask, -infinity));
    return {adoptUnspecified(call, 0, result, !sum(!mask, {-1}, true))};
}

} // namespace

void addNpuAttentionFunctions(FunctionTable &table)
{
    for (const char *name : {"npu_fusion_attention", "npu_fusion_attention_v2", "npu_fusion_attention_v3"})
        table.addAmbiguous(name, computeFusionAttention);
    table.addAmbiguous("npu_prompt_flash_attention",
                       [](Call &call) { return computeInferenceAttention(call, {.defaultAfter = 0}); });
    table.addAmbiguous("npu_incre_flash_attention", [](Call &call) {
        return computeInferenceAttention(call, {.keyLengths = "actual_seq_lengths"});
    });
    table.addAmbiguous("npu_fused_infer_attention_score",
                       [](Call &call) { return computeInferenceAttention(call, {.scale = "scale"}); });
    table.addAmbiguous("npu_fused_infer_attention_score_v2", [](Call &call) {
        return computeInferenceAttention(call,
                                         {"num_query_heads", "softmax_scale", "actual_seq_qlen", "actual_seq_kvlen"});
    });
    table.add("npu_flash_attention", computeAtbFlashAttention);
    table.add("npu_paged_attention", computeAtbPagedAttention);
    table.add("npu_reshape_and_cache", storeInCaches);
    table.setIndependence(Independence::Matrices);
    table.addAmbiguous("npu_scaled_masked_softmax", computeScaledMaskedSoftmax);
}

} // namespace driftscope::reference
