// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/fused/AttentionForm.h"

#include <optional>

namespace driftscope::pairing {

/// The two masks as comparable values: descriptions such as "causal", or boolean tensors of one shape. Sequence lengths
/// count as part of a mask. Nothing if either mask is unknown.
std::optional<ValuePair> alignMasks(const PerSide<AttentionForm> &forms, const NodePair &nodes,
                                    CanonicalValues &values);

} // namespace driftscope::pairing
