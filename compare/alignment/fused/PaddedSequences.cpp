// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/fused/PaddedSequences.h"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace driftscope::pairing {
namespace {

/// How many records before or after an attention call can hold the indices of the tokens that are not padding.
constexpr std::size_t maxIndexDistance = 16;

std::int64_t addLengths(const std::vector<std::int64_t> &lengths)
{
    return std::ranges::fold_left(lengths, std::int64_t{0}, std::plus());
}

/// Whether a call near @p node takes the indices that sequences of @p lengths have in a flattened, padded batch.
bool hasTokenIndices(const Dump &dump, NodeId node, const std::vector<std::int64_t> &lengths, std::int64_t paddedLength,
                     bool isLeftPadded)
{
    // The collector records only the extremes of an integer tensor.
    const std::int64_t tokenCount = addLengths(lengths);
    const auto minIndex = static_cast<double>(isLeftPadded ? paddedLength - lengths.front() : 0);
    const auto maxIndex = static_cast<double>(std::ssize(lengths) * paddedLength - 1
                                              - (isLeftPadded ? 0 : paddedLength - lengths.back()));
    const std::size_t end = std::min<std::size_t>(dump.nodes.size(), node.index() + maxIndexDistance);
    for (std::size_t index = node.index() - std::min<std::size_t>(node.index(), maxIndexDistance); index < end;
         ++index) {
        for (const ValueId id : dump.nodes[NodeId(index)].values) {
            const Value &value = dump.values[id];
            if (value.isTensor() && !isInexact(value.dtype) && dump.getShape(id).elementCount == tokenCount
                && value.statistic(Statistic::Min) == minIndex && value.statistic(Statistic::Max) == maxIndex)
                return true;
        }
    }
    return false;
}

/// The tokens of @p tensor that are not padding, as [token, head, feature]. Updates @p layout.
ValueId removePadding(Side side, ValueId tensor, HeadLayout &layout, const std::vector<std::int64_t> &lengths,
                      bool isLeftPadded, CanonicalValues &values)
{
    using enum HeadLayout::Axis;
    std::vector<ValueId> sequences;
    for (const std::int64_t length : lengths) {
        const std::int64_t firstToken = isLeftPadded ? layout.lengths[Sequence] - length : 0;
        sequences.push_back(values.derive(
            side,
            {.operation = Derivation::Operation::View,
             .parts = {tensor},
             .dimensions = {length, layout.lengths[Head], layout.lengths[Feature]},
             .strides = {layout.strides[Sequence], layout.strides[Head], layout.strides[Feature]},
             .offset = std::ssize(sequences) * layout.strides[Batch] + firstToken * layout.strides[Sequence]}));
    }
    const std::vector<std::int64_t> dimensions = {addLengths(lengths), layout.lengths[Head], layout.lengths[Feature]};
    layout = parseHeadLayout("TND", makeShape(dimensions)).value_or(layout);
    const ValueId joined = values.derive(side, {.parts = std::move(sequences)});
    return values.addView(side, joined, dimensions, computeRowMajorStrides(dimensions));
}

} // namespace

void inferPadding(PerSide<AttentionForm> &forms, const NodePair &nodes, const CanonicalValues &values)
{
    for (const Side side : bothSides) {
        const AttentionForm &packed = forms[side];
        AttentionForm &padded = forms[opposite(side)];
        if (!packed.isPacked() || padded.isPacked() || padded.isPadded || packed.queryLengths.empty()
            || packed.queryLengths != packed.keyLengths || padded.queryLengths != padded.keyLengths
            || packed.queryLengths.size() != padded.queryLengths.size() || packed.queryLengths == padded.queryLengths
            || std::ranges::max(packed.queryLengths) > padded.queryLengths.front())
            continue;
        const auto hasIndices = [&](bool isLeftPadded) {
            return hasTokenIndices(values.getOriginal(side), nodes[side], packed.queryLengths,
                                   padded.queryLengths.front(), isLeftPadded);
        };
        // Without a mask tensor, only padding after the tokens leaves their results intact.
        const bool isCausal = padded.mask && !padded.mask->tensor && padded.mask->band.rightWidth == 0;
        const bool isRightPadded = isCausal || hasIndices(false);
        if (!isCausal && isRightPadded == hasIndices(true))
            continue;
        padded.isPadded = true;
        padded.isLeftPadded = !isRightPadded;
        padded.queryLengths = padded.keyLengths = packed.queryLengths;
    }
}

std::optional<ValuePair> alignSequences(ValuePair tensors, const PerSide<AttentionForm> &forms,
                                        AttentionForm::Operand operand, CanonicalValues &values)
{
    PerSide<HeadLayout> layouts;
    for (const Side side : bothSides)
        layouts[side] = forms[side].layouts[operand].value_or(HeadLayout());
    const auto countTokens = [&](Side side) {
        return layouts[side].lengths[HeadLayout::Batch] * layouts[side].lengths[HeadLayout::Sequence];
    };
    for (const Side side : bothSides) {
        const AttentionForm &form = forms[side];
        const bool isKeyOrValue = operand == AttentionForm::Key || operand == AttentionForm::Values;
        const std::vector<std::int64_t> &lengths = isKeyOrValue ? form.keyLengths : form.queryLengths;
        if (form.isPadded && !lengths.empty() && std::ssize(lengths) == layouts[side].lengths[HeadLayout::Batch]
            && std::ranges::max(lengths) <= layouts[side].lengths[HeadLayout::Sequence]
            && addLengths(lengths) < countTokens(side) && addLengths(lengths) == countTokens(opposite(side)))
            tensors[side] = removePadding(side, tensors[side], layouts[side], lengths, form.isLeftPadded, values);
    }
    return values.alignLayouts(tensors, layouts);
}

} // namespace driftscope::pairing
