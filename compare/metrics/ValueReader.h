// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"
#include "model/TensorSource.h"

namespace driftscope {

/// Whether a file was saved for the value, or for all of its parts.
bool hasElements(const Dump &dump, ValueId value);

/// Opens a recorded or derived tensor. Throws Error.
std::unique_ptr<TensorReader> openValue(const Dump &dump, ValueId value, const TensorSource &tensors);

/// Reads elements of any dtype as doubles, from row-major position @p first on. Complex ones give their magnitude.
void readAsDoubles(const TensorReader &reader, std::int64_t first, std::span<double> destination);

} // namespace driftscope
