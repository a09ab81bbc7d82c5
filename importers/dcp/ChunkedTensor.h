// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/TensorSource.h"

#include <cstdint>
#include <string>
#include <vector>

namespace driftscope {

/// A box of a tensor, stored as a torch.save file inside a byte range of another file.
struct TensorChunk
{
    std::vector<std::int64_t> offsets;
    std::vector<std::int64_t> sizes;
    std::string path;
    std::uint64_t byteOffset = 0;
    std::uint64_t byteCount = 0;
    std::int64_t firstElement = 0; ///< Where the box starts in the stored tensor, of which it may be one layer.
};

/// Joins @p chunks, which lie inside @p shape and are not empty. Their files are opened as they are read.
std::unique_ptr<TensorReader> joinChunks(DType dtype, Shape shape, std::vector<TensorChunk> chunks);

} // namespace driftscope
