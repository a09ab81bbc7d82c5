// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/tensors/StoredTensor.h"

#include <algorithm>

namespace driftscope {

/// Opens @p bytes as a tensor file and reads from both ends of it. Only Error may come of that.
inline void readTensorEnds(std::string bytes)
{
    constexpr std::int64_t most = 64;
    try {
        const StoredTensor tensor(FileBytes("tensor", std::move(bytes)));
        const std::int64_t count = std::min(most, tensor.shape().elementCount);
        std::vector<std::byte> elements(static_cast<std::size_t>(count) * getTraits(tensor.dtype()).bytes);
        tensor.read(0, count, elements.data());
        tensor.read(tensor.shape().elementCount - count, count, elements.data());
    } catch (const Error &) {
        return;
    }
}

} // namespace driftscope
