// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/tensors/FileBytes.h"
#include "importers/tensors/TensorLayout.h"

namespace driftscope {

inline constexpr std::string_view npyMagic = "\x93NUMPY";

/// Reads the header of a NumPy file of version 1, 2 or 3. Throws Error.
TensorLayout readNpyLayout(const FileBytes &file);

} // namespace driftscope
