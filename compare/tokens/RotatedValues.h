// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"

namespace driftscope::batching {

/// The rows that hold position ids or depend on them through a rotary embedding, up to the attention scores, and their
/// gradients. Shifting all positions of a sequence changes these rows and nothing after them. A learned position
/// embedding is not included, since a shift changes the result there.
Table<AlignedValueId, bool> findRotatedRows(const Alignment &alignment);

} // namespace driftscope::batching
