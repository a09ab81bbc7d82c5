// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/alignment/fused/CanonicalValues.h"
#include "compare/alignment/fused/FusedForms.h"

#include <optional>
#include <vector>

namespace driftscope::pairing {

// Relates a fused call to its counterpart, for every family but attention. If both forms are fused, "the fused call"
// is the target's.

struct OperandPair
{
    ValuePair values; ///< In one layout.
    ValueId fusedValue; ///< As the fused call recorded it.
};

/// The tensors that enter and leave the fused call, each with the one that enters or leaves the other form.
std::vector<OperandPair> pairOperands(const PerSide<FusedForm> &forms, CanonicalValues &values);

/// The scalar arguments that both forms have, with defaults filled in.
std::vector<ValuePair> pairScalars(const PerSide<FusedForm> &forms, CanonicalValues &values);

/// The layout of the tensor that a rotary embedding rotates, which the shape of its cosines shows.
std::optional<HeadLayout> findRotaryLayout(const Dump &dump, const FusedForm &form);

} // namespace driftscope::pairing
