// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/operators/BoundArguments.h"
#include "model/Alignment.h"

#include <optional>

namespace driftscope {

/// Whether two non-tensor arguments denote the same value, however each is written: 1 and 1.0, a list and a
/// torch.Size, `stride=1` and `stride=[1, 1]`, a recorded value and a default. False if either is unknown.
bool haveEqualValues(const Argument &first, const Argument &second);

/// One parameter in both calls of an aligned pair.
struct ArgumentPair
{
    Argument target;
    Argument bench;
};

/// The argument that contains the value of @p row, and the other call's argument of that name, which is its default if
/// the caller omitted it. Unset unless both nodes are API calls of one operator and both arguments are known.
/// Binds both calls, so it is linear in their number of values.
std::optional<ArgumentPair> findArgumentPair(const Alignment &alignment, AlignedValueId row);

} // namespace driftscope
