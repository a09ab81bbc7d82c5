// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/TensorSource.h"
#include "model/Value.h"

#include <memory>

namespace driftscope {

/// Applies Derivation::Operation::Gather. Throws Error if @p derivation does not fit @p tensor.
std::unique_ptr<TensorReader> gatherTensor(std::unique_ptr<TensorReader> tensor, const Derivation &derivation);

} // namespace driftscope
