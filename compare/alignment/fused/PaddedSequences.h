// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/fused/AttentionForm.h"

#include <optional>

namespace driftscope::pairing {

/// If one of @p forms packs the sequences that the other pads, gives the padded one their lengths. That needs evidence
/// of the end at which they are padded. @p nodes are the forward calls.
void inferPadding(PerSide<AttentionForm> &forms, const NodePair &nodes, const CanonicalValues &values);

/// @p tensors, which are @p operand of @p forms or its gradient, in one layout and without the padding that only one
/// side has. Nothing if their tokens cannot be related. Both forms must have the layout of @p operand.
std::optional<ValuePair> alignSequences(ValuePair tensors, const PerSide<AttentionForm> &forms,
                                        AttentionForm::Operand operand, CanonicalValues &values);

} // namespace driftscope::pairing
