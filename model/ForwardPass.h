// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

#include <vector>

namespace driftscope {

/// One call of a language model: a micro-batch, a prefill, a chunk of one, or a decode step.
struct ForwardPass
{
    /// From the outermost call that contains `lookup` to the next pass or backward call. Passes do not overlap.
    IdRange<NodeId> nodes;
    NodeId lookup; ///< The call of the token embedding.
    ValueId tokens; ///< The token ids that `lookup` reads.
    ValueId logits; ///< The outermost output whose last axis is the vocabulary; none if the pass records none.
    /// The last call that selects one vocabulary index for each row of `scores`, such as argmax or multinomial.
    NodeId selection;
    ValueId scores; ///< The operand of `selection`: logits or probabilities.
    /// The token ids that `selection` returns, or that a gather looks up for it if `scores` are sorted.
    ValueId selectedTokens;
};

/// The forward passes of two runs, in execution order.
struct RunPasses
{
    std::vector<ForwardPass> target;
    std::vector<ForwardPass> bench;
};

} // namespace driftscope
