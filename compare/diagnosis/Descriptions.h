// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"

#include <string>

namespace driftscope {

/// "0.25", "None", "a tensor of shape [2, 8]", or "not given" for no value.
TranslatableMessage describeValue(const Dump &dump, ValueId value);
TranslatableMessage describePair(const Alignment &alignment, AlignedNodeId pair);

/// "2.5%", "130%", "3.1e-05", or "NaN or Inf".
TranslatableMessage describeError(double error);

/// The parameter's name if the registry has one, as in "training"; otherwise the slot, as in "input.5".
std::string formatRowLabel(const Alignment &alignment, AlignedValueId row);

/// The value of the argument @p row on the side @p side: "True", or "1e-05 (default)" if the call omits it.
TranslatableMessage describeArgument(const Alignment &alignment, AlignedValueId row, ValueId AlignedValue::*side);

} // namespace driftscope
