// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/TensorSource.h"
#include "model/Value.h"

#include <memory>

namespace driftscope {

// Tensors that show one other tensor in another form. Each throws Error if `derivation` does not fit that tensor.

/// Applies Derivation::Operation::View.
std::unique_ptr<TensorReader> viewTensor(std::unique_ptr<TensorReader> tensor, const Derivation &derivation);
/// Applies KeepMask or ExcludeMask.
std::unique_ptr<TensorReader> convertMask(std::unique_ptr<TensorReader> tensor, const Derivation &derivation);
/// Applies BandMask.
std::unique_ptr<TensorReader> makeBandMask(const Derivation &derivation);
/// Gives each element of a packed Float4E2M1 tensor a byte of its own, which doubles the last dimension.
std::unique_ptr<TensorReader> unpackFloat4(std::unique_ptr<TensorReader> tensor);

} // namespace driftscope
