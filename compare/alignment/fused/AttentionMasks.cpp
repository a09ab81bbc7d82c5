// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/alignment/fused/AttentionMasks.h"

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

namespace driftscope::pairing {
namespace {

/// The keys that the queries of one sequence attend to.
struct SequenceMask
{
    std::int64_t queryCount = 0;
    std::int64_t keyCount = 0;
    std::int64_t minDiagonal = 0; ///< Of key index - query index.
    std::int64_t maxDiagonal = 0;
    std::int64_t prefixLength = 0; ///< Every query keeps this many first keys.

    bool operator==(const SequenceMask &) const = default;
    bool keepsAll() const { return minDiagonal == 1 - queryCount && maxDiagonal == keyCount - 1; }
};

using SequenceMasks = std::vector<SequenceMask>;

SequenceMask resolveSequenceMask(const AttentionMask &mask, std::size_t index, std::int64_t queryCount,
                                 std::int64_t keyCount)
{
    const MaskBand &band = mask.otherBand && mask.otherBand->first == index ? mask.otherBand->second : mask.band;
    const std::int64_t offset = band.isBottomRight ? keyCount - queryCount : 0;
    SequenceMask sequence{queryCount, keyCount, std::max(offset - band.leftWidth, 1 - queryCount),
                          std::min(offset + band.rightWidth, keyCount - 1), 0};
    if (index < mask.prefixLengths.size() && mask.prefixLengths[index] > sequence.maxDiagonal + 1)
        sequence.prefixLength = std::clamp<std::int64_t>(mask.prefixLengths[index], 0, keyCount);
    return sequence;
}

/// Empty if the lengths are unknown.
SequenceMasks listSequenceMasks(const AttentionForm &form, const AttentionMask &mask)
{
    SequenceMasks sequences;
    for (std::size_t index = 0; index < form.queryLengths.size() && index < form.keyLengths.size(); ++index)
        sequences.push_back(resolveSequenceMask(mask, index, form.queryLengths[index], form.keyLengths[index]));
    return sequences;
}

bool haveEqualLengths(const PerSide<SequenceMasks> &sequences)
{
    return std::ranges::equal(sequences[TargetSide], sequences[BenchSide],
                              [](const SequenceMask &target, const SequenceMask &bench) {
                                  return target.queryCount == bench.queryCount && target.keyCount == bench.keyCount;
                              });
}

/// The results of such queries are unspecified, so that no mask describes them.
bool hasPaddedQueries(const AttentionForm &form)
{
    const std::optional<HeadLayout> &query = form.layouts[AttentionForm::Query];
    return form.isPadded && query && std::ranges::min(form.queryLengths) < query->lengths[HeadLayout::Sequence];
}

std::string formatSequenceMask(const SequenceMask &mask, bool showsLengths)
{
    std::string text = "diagonals " + std::to_string(mask.minDiagonal) + " to " + std::to_string(mask.maxDiagonal);
    if (mask.keepsAll())
        text = "none";
    else if (mask.minDiagonal == 1 - mask.queryCount && mask.maxDiagonal == 0)
        text = "causal";
    if (mask.prefixLength > 0)
        text += " with prefix " + std::to_string(mask.prefixLength);
    if (showsLengths)
        text += " [" + std::to_string(mask.queryCount) + ", " + std::to_string(mask.keyCount) + "]";
    return text;
}

/// One description if all sequences have the same, and otherwise one for each.
std::string formatMask(const SequenceMasks &sequences, bool showsLengths)
{
    const std::string first = formatSequenceMask(sequences.front(), showsLengths);
    std::string list;
    bool isUniform = true;
    for (const SequenceMask &sequence : sequences) {
        const std::string text = formatSequenceMask(sequence, showsLengths);
        isUniform &= text == first;
        list.append(list.empty() ? "" : "; ").append(text);
    }
    if (!isUniform)
        return list;
    return showsLengths && sequences.size() > 1 ? std::to_string(sequences.size()) + " × " + first : first;
}

/// Builds the boolean tensor of one side's mask, for the scores [batch, 1, query, key] of a call with a mask tensor.
class MaskTensorBuilder
{
public:
    MaskTensorBuilder(Side side, const AttentionForm &form, CanonicalValues &values)
        : m_side(side)
        , m_form(form)
        , m_values(values)
    {
    }

    /// @p mask must have a tensor, of which a kernel reads only the first @p queryCount rows and @p keyCount columns.
    ValueId convertTensor(const AttentionMask &mask, std::int64_t queryCount, std::int64_t keyCount)
    {
        const ValueId converted = m_values.derive(m_side, {.operation = mask.convention, .parts = {mask.tensor}});
        const std::vector<std::int64_t> recorded = m_values.getDump(m_side).getShape(converted).dimensions;
        if (recorded.size() < 2)
            return converted;
        std::vector<std::int64_t> dimensions = recorded;
        std::vector<std::int64_t> strides = computeRowMajorStrides(recorded);
        dimensions.end()[-1] = std::min(dimensions.end()[-1], keyCount);
        dimensions.end()[-2] = std::min(dimensions.end()[-2], queryCount);
        if (mask.lacksHeadAxis && dimensions.size() == 3) {
            dimensions.insert(dimensions.begin() + 1, 1);
            strides.insert(strides.begin() + 1, 0);
        }
        return dimensions == recorded ? converted
                                      : m_values.addView(m_side, converted, std::move(dimensions), std::move(strides));
    }

    /// Stacks @p sequences along the batch axis, or else places them along the diagonal of one matrix.
    ValueId buildTensor(SequenceMasks sequences, bool isStacked, std::int64_t queryCount, std::int64_t keyCount)
    {
        if (isStacked && std::ranges::count(sequences, sequences.front()) == std::ssize(sequences))
            sequences.resize(1);
        std::vector<ValueId> rowBlocks;
        std::int64_t firstKey = 0;
        for (const SequenceMask &sequence : sequences) {
            std::vector<ValueId> blocks;
            const auto addBlock = [&](std::int64_t width, std::int64_t minDiagonal, std::int64_t maxDiagonal) {
                if (width > 0)
                    blocks.push_back(m_values.derive(m_side,
                                                     {.operation = Derivation::Operation::BandMask,
                                                      .parts = {m_form.tensors[AttentionForm::Query]},
                                                      .dimensions = {sequence.queryCount, width},
                                                      .diagonals = {minDiagonal, maxDiagonal}}));
            };
            addBlock(firstKey, 1, 0); // An empty range of diagonals keeps nothing.
            addBlock(sequence.prefixLength, -sequence.queryCount, sequence.prefixLength);
            addBlock(sequence.keyCount - sequence.prefixLength, sequence.minDiagonal - sequence.prefixLength,
                     sequence.maxDiagonal - sequence.prefixLength);
            addBlock(keyCount - firstKey - sequence.keyCount, 1, 0);
            rowBlocks.push_back(concatenate(std::move(blocks), 1));
            firstKey += isStacked ? 0 : sequence.keyCount;
        }
        const std::vector<std::int64_t> dimensions = {isStacked ? std::ssize(sequences) : 1, 1, queryCount, keyCount};
        return m_values.addView(m_side, concatenate(std::move(rowBlocks), 0), dimensions,
                                computeRowMajorStrides(dimensions));
    }

private:
    ValueId concatenate(std::vector<ValueId> parts, int axis)
    {
        return parts.size() == 1 ? parts.front() : m_values.derive(m_side, {.axis = axis, .parts = std::move(parts)});
    }

    Side m_side;
    const AttentionForm &m_form;
    CanonicalValues &m_values;
};

/// Whether @p sequences fill the scores of @p explicitSequences, stacked one to one or along the diagonal of one.
bool fitScores(const SequenceMasks &sequences, const SequenceMasks &explicitSequences)
{
    const SequenceMask &scores = explicitSequences.front();
    if (std::ranges::count(explicitSequences, scores) != std::ssize(explicitSequences))
        return false;
    if (sequences.size() == explicitSequences.size())
        return std::ranges::all_of(sequences, [&](const SequenceMask &sequence) {
            return sequence.queryCount == scores.queryCount && sequence.keyCount <= scores.keyCount;
        });
    std::int64_t queryCount = scores.queryCount;
    std::int64_t keyCount = scores.keyCount;
    for (const SequenceMask &sequence : sequences) {
        queryCount -= sequence.queryCount;
        keyCount -= sequence.keyCount;
    }
    return explicitSequences.size() == 1 && queryCount == 0 && keyCount == 0;
}

} // namespace

std::optional<ValuePair> alignMasks(const PerSide<AttentionForm> &forms, const NodePair &nodes, CanonicalValues &values)
{
    PerSide<AttentionMask> masks;
    PerSide<SequenceMasks> sequences;
    for (const Side side : bothSides) {
        const std::optional<AttentionMask> &mask = forms[side].mask;
        if (!mask)
            return std::nullopt;
        masks[side] = *mask;
        sequences[side] = listSequenceMasks(forms[side], *mask);
        if (sequences[side].empty())
            return std::nullopt;
    }
    const bool areLengthsEqual = haveEqualLengths(sequences);
    if (!areLengthsEqual && std::ranges::any_of(forms, hasPaddedQueries))
        return std::nullopt;
    if (!masks[TargetSide].tensor && !masks[BenchSide].tensor)
        return values.addStrings(
            nodes, "mask",
            {formatMask(sequences[TargetSide], !areLengthsEqual), formatMask(sequences[BenchSide], !areLengthsEqual)});

    // The positions in a mask tensor are those of a padded batch, which a paged cache or a packed one does not have.
    const Side explicitSide = masks[TargetSide].tensor ? TargetSide : BenchSide;
    const Side otherSide = opposite(explicitSide);
    if (!forms[otherSide].tensors[AttentionForm::Key] || forms[explicitSide].isPadded
        || !fitScores(sequences[otherSide], sequences[explicitSide]) || (masks[otherSide].tensor && !areLengthsEqual))
        return std::nullopt;
    if (areLengthsEqual && !masks[otherSide].tensor && formatMask(sequences[otherSide], false) == "none")
        return values.addStrings(nodes, "mask", fromSide<std::string>(explicitSide, "explicit", "none"));

    const SequenceMask scores = sequences[explicitSide].front();
    const bool isStacked = sequences[otherSide].size() == sequences[explicitSide].size();
    ValuePair tensors;
    for (const Side side : bothSides) {
        MaskTensorBuilder builder(side, forms[side], values);
        tensors[side] = masks[side].tensor
            ? builder.convertTensor(masks[side], scores.queryCount, scores.keyCount)
            : builder.buildTensor(sequences[side], isStacked, scores.queryCount, scores.keyCount);
    }
    std::optional<ValuePair> aligned = values.broadcast(tensors);
    for (const Side side : bothSides) {
        if (aligned)
            (*aligned)[side] = values.moveTo(side, (*aligned)[side], nodes[side], ValueRole::Keyword, "mask");
    }
    return aligned;
}

} // namespace driftscope::pairing
