// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/operators/OperatorRegistry.h"

#include <string>
#include <string_view>

namespace driftscope {

/// @p name in lower case and without underscores.
std::string foldOperatorName(std::string_view name);

/// A key that is equal for operators and classes that can be counterparts, in any framework: "Tensor.__iadd__",
/// "Mint.add" and "Primitive.residual.Add" give "add"; "Dense" and "Linear" give "linear". An operator that the
/// registry lacks has its folded name.
std::string getPairingKey(std::string_view prefix, std::string_view operation);
std::string getPairingKey(const Dump &dump, NodeId node);

} // namespace driftscope
