// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/fused/CanonicalValues.h"
#include "compare/alignment/fused/FusedForms.h"

#include <array>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

namespace driftscope::pairing {

/// The diagonals of the score matrix that a mask keeps.
struct MaskBand
{
    static constexpr std::int64_t unbounded = std::numeric_limits<std::int32_t>::max();

    std::int64_t leftWidth = unbounded; ///< The number of keys before the diagonal that are kept.
    std::int64_t rightWidth = unbounded;
    bool isBottomRight = false; ///< The diagonal ends at the last key, and does not start at the first.
};

/// Which keys each query attends to.
struct AttentionMask
{
    ValueId tensor; ///< If set, the bands do not apply.
    Derivation::Operation convention = Derivation::Operation::KeepMask;
    bool lacksHeadAxis = false; ///< A tensor of rank 3 is [batch, query, key].
    MaskBand band;
    std::optional<std::pair<std::size_t, MaskBand>>
        otherBand; ///< A sequence's index, and the band that it has instead.
    std::vector<std::int64_t> prefixLengths; ///< For each sequence, the first keys that every query keeps.
};

/// What an attention computes, whichever operators spell it. What the dump does not tell is unset.
struct AttentionForm
{
    enum Operand : std::uint8_t { Query, Key, Values, Result };

    std::array<ValueId, 4> tensors;
    std::array<std::optional<HeadLayout>, 4> layouts;
    std::optional<double> scale;
    std::optional<double> dropoutProbability;
    std::optional<AttentionMask> mask;
    std::vector<std::int64_t> queryLengths; ///< Of each sequence, all positive.
    std::vector<std::int64_t> keyLengths;
    bool isPadded = false; ///< A sequence is known to be shorter than its row of the batch.
    bool isLeftPadded = false;

    bool isPacked() const
    {
        const std::optional<HeadLayout> &query = layouts[Query];
        return query && query->batchMergedInto == HeadLayout::Sequence;
    }
};

AttentionForm describeAttention(const Dump &dump, const FusedForm &form);
PerSide<AttentionForm> describeAttentions(const PerSide<FusedForm> &forms, const CanonicalValues &values);

} // namespace driftscope::pairing
