// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/archives/TensorArchive.h"

namespace driftscope {

/// Reads the header of a safetensors file, and checks that every tensor lies inside the file. Throws Error.
TensorArchive readSafetensorsArchive(const FileBytes &file);

} // namespace driftscope
