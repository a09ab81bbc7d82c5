// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/DType.h"

#include <optional>
#include <vector>

namespace driftscope {

inline constexpr std::size_t maxTensorAxes = 64;

/// Where a file says that a tensor's elements are. StoredTensor checks it.
struct TensorLayout
{
    DType dtype = DType::Unknown;
    std::vector<std::int64_t> dimensions;
    std::vector<std::int64_t> strides; ///< In elements.
    std::int64_t offset = 0; ///< In elements, from the start of the storage.
    std::uint64_t storageStart = 0; ///< In bytes, from the start of the file.
    std::uint64_t storageSize = 0;
    bool isBigEndian = false;
    bool isConjugated = false;
    bool isNegated = false;
};

/// Returns the size of the elements in bytes; nothing if a dimension is negative or the size overflows.
std::optional<std::uint64_t> assignRowMajorStrides(TensorLayout &layout);

} // namespace driftscope
