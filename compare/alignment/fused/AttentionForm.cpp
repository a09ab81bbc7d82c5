// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/fused/AttentionForm.h"

#include "compare/operators/BoundArguments.h"
#include "model/Derive.h"

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace driftscope::pairing {
namespace {

using MaskConvention = Derivation::Operation;

/// With more sequences in one call, their lengths count as unknown.
constexpr std::int64_t maxSequenceCount = 1024;

/// The first of @p names that is a parameter of the operator.
const Argument &selectArgument(const BoundArguments &arguments, std::initializer_list<std::string_view> names)
{
    for (const std::string_view name : names) {
        if (arguments[name].source != ArgumentSource::Missing)
            return arguments[name];
    }
    return arguments[*names.begin()];
}

/// Nothing for an additive mask that holds a bias, or for a mask whose statistics are absent.
std::optional<AttentionMask> describeMaskTensor(const Dump &dump, ValueId tensor, MaskConvention convention)
{
    if (!tensor)
        return std::nullopt;
    const Value &value = dump.values[tensor];
    bool keepsAll = true;
    for (const Statistic which : {Statistic::Max, Statistic::Min}) {
        const std::optional<double> extreme = value.statistic(which);
        const bool isKept = extreme && isKeptByMask(convention, value.dtype, *extreme);
        if (!extreme || (isKept && isInexact(value.dtype) && *extreme != 0))
            return std::nullopt;
        keepsAll &= isKept;
    }
    return keepsAll ? AttentionMask() : AttentionMask{.tensor = tensor, .convention = convention};
}

std::optional<AttentionMask> describeNpuMask(const Dump &dump, const BoundArguments &arguments,
                                             std::size_t sequenceCount)
{
    enum SparseMode : std::uint8_t {
        DefaultMask,
        AllMask,
        TopLeftCausal,
        BottomRightCausal,
        Band,
        Prefix,
        CompressedPrefix,
        LastSequenceBand,
        FirstSequenceBand,
    };
    const Argument &tensor = selectArgument(arguments, {"atten_mask", "attn_mask", "mask"});
    if (tensor.source == ArgumentSource::Missing && !arguments["context_lens"].hasValue())
        return std::nullopt;
    // Without a mask tensor the kernel ignores `sparse_mode`.
    if (!tensor.hasValue())
        return AttentionMask();
    const auto getWidth = [&](std::initializer_list<std::string_view> names) {
        return std::clamp(selectArgument(arguments, names).getInteger().value_or(MaskBand::unbounded),
                          -MaskBand::unbounded, MaskBand::unbounded);
    };
    const MaskBand band = {getWidth({"pre_tockens", "pre_tokens"}), getWidth({"next_tockens", "next_tokens"}), true};
    const MaskBand topLeft = {.rightWidth = 0};
    const MaskBand bottomRight = {.rightWidth = 0, .isBottomRight = true};
    switch (arguments["sparse_mode"].getInteger().value_or(DefaultMask)) {
    case DefaultMask:
    case AllMask:
    case Prefix: {
        std::optional<AttentionMask> mask = describeMaskTensor(dump, tensor.getTensor(), MaskConvention::ExcludeMask);
        if (mask)
            mask->lacksHeadAxis = true;
        return mask;
    }
    // In the other modes the tensor is a fixed template.
    case TopLeftCausal:
        return AttentionMask{.band = topLeft};
    case BottomRightCausal:
        return AttentionMask{.band = bottomRight};
    case Band:
        return AttentionMask{.band = band};
    case CompressedPrefix:
        return arguments["prefix"].getIntegers().transform([&](const std::vector<std::int64_t> &lengths) {
            return AttentionMask{.band = bottomRight, .prefixLengths = lengths};
        });
    case LastSequenceBand:
        return AttentionMask{.band = bottomRight, .otherBand = std::pair(sequenceCount - 1, band)};
    case FirstSequenceBand:
        return AttentionMask{.band = topLeft, .otherBand = std::pair(std::size_t{0}, band)};
    default:
        return std::nullopt;
    }
}

/// The lengths in @p argument, a list or a tensor, for @p batchSize sequences. Empty if they are unknown, as they are
/// for a tensor with unequal elements.
std::vector<std::int64_t> readLengths(const Dump &dump, const Argument &argument, bool isCumulative,
                                      std::int64_t batchSize)
{
    std::vector<std::int64_t> lengths = argument.getIntegers().value_or(std::vector<std::int64_t>());
    if (const ValueId tensor = argument.getTensor()) {
        const double length = dump.values[tensor].getStatistic(Statistic::Max);
        const std::int64_t count = dump.getShape(tensor).elementCount;
        if (dump.values[tensor].statistic(Statistic::Min) == length && count <= maxSequenceCount && length > 0
            && length < MaskBand::unbounded)
            lengths.assign(static_cast<std::size_t>(count), static_cast<std::int64_t>(length));
    }
    while (isCumulative && !lengths.empty() && lengths.back() == 0) // Unused batch entries.
        lengths.pop_back();
    const auto isInvalid = [](std::int64_t length) { return length < 1 || length > MaskBand::unbounded; };
    if (std::ssize(lengths) > maxSequenceCount || std::ranges::any_of(lengths, isInvalid))
        return {};
    for (std::size_t index = lengths.size(); isCumulative && index-- > 1;)
        lengths[index] -= lengths[index - 1];
    if (lengths.size() == 1 && batchSize <= maxSequenceCount) // One length applies to the whole batch.
        lengths = std::vector(static_cast<std::size_t>(batchSize), lengths.front());
    return std::ranges::any_of(lengths, isInvalid) ? std::vector<std::int64_t>() : lengths;
}

/// The lengths of sequences that fill @p layout.
std::vector<std::int64_t> listFullLengths(const std::optional<HeadLayout> &layout)
{
    if (!layout || layout->lengths[HeadLayout::Batch] > maxSequenceCount
        || layout->lengths[HeadLayout::Sequence] > MaskBand::unbounded)
        return {};
    return std::vector(static_cast<std::size_t>(layout->lengths[HeadLayout::Batch]),
                       layout->lengths[HeadLayout::Sequence]);
}

void setNpuLengths(const Dump &dump, AttentionForm &form, const BoundArguments &arguments)
{
    using enum AttentionForm::Operand;
    const std::optional<HeadLayout> &query = form.layouts[Query];
    if (!query)
        return;
    const std::int64_t batchSize = query->lengths[HeadLayout::Batch];
    // A decoding kernel has one query for each sequence, and takes only the lengths of the keys.
    const bool isDecoding
        = arguments["context_lens"].hasValue() || arguments.getOperator().getName() == "npu_incre_flash_attention";
    const Argument &queries = selectArgument(arguments, {"actual_seq_qlen", "actual_seq_lengths", "seq_len"});
    const Argument &keys = selectArgument(
        arguments, {"actual_seq_kvlen", "actual_seq_lengths_kv", "context_lens", "actual_seq_lengths", "seq_len"});
    const bool isCumulative = form.isPacked() && !queries.getTensor() && !isDecoding;
    const std::vector<std::int64_t> fullQueries
        = form.isPacked() ? std::vector<std::int64_t>() : listFullLengths(query);
    const std::vector<std::int64_t> fullKeys = listFullLengths(form.layouts[Key]);
    form.keyLengths
        = keys.hasValue() ? readLengths(dump, keys, isCumulative && form.tensors[Key], batchSize) : fullKeys;
    if (isDecoding && form.isPacked())
        form.queryLengths.assign(form.keyLengths.size(), 1);
    else
        form.queryLengths
            = queries.hasValue() && !isDecoding ? readLengths(dump, queries, isCumulative, batchSize) : fullQueries;
    form.isPadded = !form.isPacked() && (form.queryLengths != fullQueries || form.keyLengths != fullKeys);
}

void setOperand(const Dump &dump, AttentionForm &form, AttentionForm::Operand operand, std::string_view letters,
                std::int64_t headCount = 1)
{
    if (form.tensors[operand])
        form.layouts[operand] = parseHeadLayout(letters, dump.getShape(form.tensors[operand]), headCount);
}

/// PyTorch's layout, with or without a batch axis.
void setPlainLayouts(const Dump &dump, AttentionForm &form, bool isKeyTransposed)
{
    using enum AttentionForm::Operand;
    for (const AttentionForm::Operand operand : {Query, Key, Values, Result}) {
        const bool hasBatch = form.tensors[operand] && dump.getShape(form.tensors[operand]).dimensions.size() == 4;
        setOperand(dump, form, operand,
                   std::string(hasBatch ? "BN" : "M") + (operand == Key && isKeyTransposed ? "DS" : "SD"));
    }
    if (const std::optional<HeadLayout> &query = form.layouts[Query]; query && !query->batchMergedInto) {
        form.queryLengths = listFullLengths(query);
        form.keyLengths = listFullLengths(form.layouts[Key]);
    }
}

void setNpuLayouts(const Dump &dump, AttentionForm &form, const BoundArguments &arguments)
{
    using enum AttentionForm::Operand;
    // "BNSD_BSND" names the layout of the inputs and that of the result. The ATB kernels take packed tokens.
    const std::string_view layouts = arguments["input_layout"].getString().value_or("TND");
    const std::string_view inputLayout = layouts.substr(0, layouts.find('_'));
    const std::int64_t headCount = selectArgument(arguments, {"head_num", "num_heads"}).getInteger().value_or(1);
    setOperand(dump, form, Query, inputLayout, headCount);
    // The result of a kernel that writes `out` was recorded by a later call, in any shape.
    if (const ValueId buffer = arguments["out"].getTensor(); buffer && form.tensors[Result])
        form.layouts[Result] = parseHeadLayout(inputLayout, dump.getShape(buffer), headCount);
    else
        setOperand(dump, form, Result, layouts.substr(layouts.rfind('_') + 1), headCount);
    const std::optional<HeadLayout> &query = form.layouts[Query];
    if (!query || !form.tensors[Key] || dump.getShape(form.tensors[Key]).dimensions.empty())
        return;
    const std::int64_t keyHeadCount = std::max<std::int64_t>(
        dump.getShape(form.tensors[Key]).dimensions.back() / query->lengths[HeadLayout::Feature], 1);
    setOperand(dump, form, Key, inputLayout, keyHeadCount);
    setOperand(dump, form, Values, inputLayout, keyHeadCount);
}

void describeFusedAttention(const Dump &dump, NodeId call, AttentionForm &form)
{
    using enum AttentionForm::Operand;
    const BoundArguments arguments(dump, call);
    form.tensors[Query] = arguments["query"].getTensor();
    if (!arguments["block_table"].hasValue()) { // Otherwise these are paged caches.
        form.tensors[Key] = arguments["key"].getTensor();
        form.tensors[Values] = arguments["value"].getTensor();
    }
    if (arguments.getOperator().getName() != "scaled_dot_product_attention") {
        setNpuLayouts(dump, form, arguments);
        form.scale = selectArgument(arguments, {"scale", "scale_value", "scalar_value"}).getReal();
        form.dropoutProbability = 1 - arguments["keep_prob"].getReal().value_or(1);
        setNpuLengths(dump, form, arguments);
        form.mask = describeNpuMask(dump, arguments, form.queryLengths.size());
        return;
    }
    setPlainLayouts(dump, form, false);
    form.scale = arguments["scale"].getReal();
    if (const std::optional<HeadLayout> &query = form.layouts[Query]; query && !form.scale)
        form.scale = 1 / std::sqrt(static_cast<double>(query->lengths[HeadLayout::Feature]));
    form.dropoutProbability = arguments["dropout_p"].getReal().value_or(0);
    const bool isCausal = arguments["is_causal"].getBoolean().value_or(false);
    if (!arguments["attn_mask"].hasValue())
        form.mask = AttentionMask{.band = {.rightWidth = isCausal ? 0 : MaskBand::unbounded}};
    else if (!isCausal)
        form.mask = describeMaskTensor(dump, arguments["attn_mask"].getTensor(), MaskConvention::KeepMask);
}

/// The factor that a `mul` or `div` by a scalar applies.
std::optional<double> getScalarFactor(const Dump &dump, const BoundArguments &arguments)
{
    std::optional<double> scalar = arguments["other"].getReal();
    if (const ValueId tensor = arguments["other"].getTensor(); tensor && dump.getShape(tensor).elementCount == 1)
        scalar = dump.values[tensor].statistic(Statistic::Max);
    if (arguments.getOperator().getName() == "div")
        return scalar ? std::optional(1 / *scalar) : std::nullopt;
    return scalar ? scalar : arguments["input"].getReal();
}

void describeUnfusedAttention(const Dump &dump, const FusedForm &calls, AttentionForm &form)
{
    using enum AttentionForm::Operand;
    form.scale = 1;
    form.dropoutProbability = 0;
    form.mask = AttentionMask();
    std::size_t maskCount = 0;
    for (const NodeId call : calls.calls) {
        const BoundArguments arguments(dump, call);
        const std::string_view name = arguments.getOperator().getName();
        const std::vector<ValueId> inputs = getCallTensors(dump, call, false);
        if (inputs.empty())
            continue;
        if (call == calls.calls.back()) {
            form.tensors[Values] = inputs.back();
        } else if (arguments.getOperator().getCategory() == OperatorClass::Contraction && inputs.size() >= 2) {
            form.tensors[Query] = form.tensors[Query] ? form.tensors[Query] : inputs[inputs.size() - 2];
            form.tensors[Key] = inputs.back();
            form.scale
                = form.scale.transform([&](double scale) { return scale * arguments["alpha"].getReal().value_or(1); });
            if (arguments["beta"].getReal().value_or(0) != 0 && ++maskCount == 1)
                form.mask = describeMaskTensor(dump, inputs.front(), MaskConvention::KeepMask);
        } else if (name == "mul" || name == "div") {
            form.tensors[Query] = form.tensors[Query] ? form.tensors[Query] : inputs.front();
            const std::optional<double> factor = getScalarFactor(dump, arguments);
            form.scale = form.scale && factor ? std::optional(*form.scale * *factor) : std::nullopt;
        } else if (name == "dropout" && arguments["training"].getBoolean().value_or(true)) {
            form.dropoutProbability = arguments["p"].getReal();
        } else if ((name == "add" || name == "masked_fill" || name == "where") && ++maskCount == 1) {
            form.mask
                = describeMaskTensor(dump, selectArgument(arguments, {"condition", "mask", "other"}).getTensor(),
                                     name == "masked_fill" ? MaskConvention::ExcludeMask : MaskConvention::KeepMask);
        }
    }
    if (maskCount > 1)
        form.mask.reset();
    setPlainLayouts(dump, form, true);
}

} // namespace

AttentionForm describeAttention(const Dump &dump, const FusedForm &form)
{
    AttentionForm described;
    if (const std::vector<ValueId> outputs = getCallTensors(dump, form.calls.back(), true); !outputs.empty())
        described.tensors[AttentionForm::Result] = outputs.front();
    if (form.isFused)
        describeFusedAttention(dump, form.calls.back(), described);
    else
        describeUnfusedAttention(dump, form, described);
    if (dump.omitsScalars)
        return {.tensors = described.tensors};
    return described;
}

PerSide<AttentionForm> describeAttentions(const PerSide<FusedForm> &forms, const CanonicalValues &values)
{
    PerSide<AttentionForm> described;
    for (const Side side : bothSides)
        described[side] = describeAttention(values.getOriginal(side), forms[side]);
    // Where batch and heads are one axis, the other side tells the number of sequences.
    for (const Side side : bothSides) {
        AttentionForm &form = described[side];
        const std::optional<HeadLayout> &query = form.layouts[AttentionForm::Query];
        const std::optional<HeadLayout> &key = form.layouts[AttentionForm::Key];
        if (query && key && query->batchMergedInto == HeadLayout::Head) {
            const AttentionForm &other = described[opposite(side)];
            form.queryLengths.assign(other.queryLengths.size(), query->lengths[HeadLayout::Sequence]);
            form.keyLengths.assign(other.queryLengths.size(), key->lengths[HeadLayout::Sequence]);
        }
    }
    return described;
}

} // namespace driftscope::pairing
