// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/named/checkpoints/TensorPairing.h"
#include "compare/named/checkpoints/TensorSamples.h"

namespace driftscope::pairing {

/// A qkv tensor that holds the queries, the key and the value of each head group in turn.
struct QkvLayout
{
    std::int64_t groupCount = 1;
    std::int64_t keyRowCount = 0; ///< Of all groups; the values have as many rows.

    auto operator<=>(const QkvLayout &) const = default;
};

/// The first layout of @p interleaved in which at least the share @p minAgreement of the sampled elements agrees with
/// @p concatenated. Both have one shape, with at least one element. Throws Error.
std::optional<QkvLayout> findQkvLayout(const TensorReader &concatenated, const TensorReader &interleaved,
                                       ConversionTolerance tolerance, double minAgreement);

/// By each concatenated `qkv_proj` tensor on @p side, the layout of its partner, if that is fused and interleaved.
std::map<NodeId, QkvLayout> findInterleavedPartners(TensorPairing &pairing, Side side);

/// Adds a value to @p dump that has the rows of the concatenated tensor @p value in @p layout.
ValueId appendInterleavedQkv(Dump &dump, ValueId value, QkvLayout layout);

} // namespace driftscope::pairing
