// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "compare/reference/tensor/Tensor.h"

#include <string_view>

namespace driftscope::reference {

class Call;

/// Contracts @p operands from left to right, and marks the last autograd step of @p call.
Tensor computeEinsum(Call &call, std::string_view equation, const Tensors &operands);

} // namespace driftscope::reference
