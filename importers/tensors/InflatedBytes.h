// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/tensors/FileBytes.h"

namespace driftscope {

/// Random access to the @p size bytes in the raw deflate stream @p compressed, without holding them in memory.
/// Reading the last byte checks @p checksum, the CRC-32 of all bytes.
FileBytes inflateBytes(const FileBytes &compressed, std::uint64_t size, std::uint32_t checksum);

} // namespace driftscope
