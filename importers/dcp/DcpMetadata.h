// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/archives/TensorArchive.h"

namespace driftscope {

inline constexpr std::string_view dcpMetadataFileName = ".metadata";

/// Reads the .metadata of a PyTorch distributed checkpoint, and checks that the files beside it hold every chunk.
/// Megatron stacks its layers along a leading axis; each becomes a tensor of its own. Throws Error.
TensorArchive readDcpArchive(const FileBytes &file);

} // namespace driftscope
