// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/named/checkpoints/TensorPairing.h"

namespace driftscope::pairing {

/// Pairs tensors of one size and layer whose sampled elements agree. A name has the same partner in every layer, so
/// tensors that are exchanged in some layers pair as in the others. Reports an ambiguity if the names do not show that
/// two tensors of one shape are not exchanged in all layers. Throws Error.
void pairRenamedTensors(TensorPairing &pairing);

} // namespace driftscope::pairing
