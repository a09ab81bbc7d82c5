// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/tensors/TensorLayout.h"

namespace driftscope {

std::optional<std::uint64_t> assignRowMajorStrides(TensorLayout &layout)
{
    layout.strides.resize(layout.dimensions.size());
    std::int64_t count = 1;
    for (std::size_t axis = layout.dimensions.size(); axis-- > 0;) {
        layout.strides[axis] = count;
        if (layout.dimensions[axis] < 0 || __builtin_mul_overflow(count, layout.dimensions[axis], &count))
            return std::nullopt;
    }
    std::uint64_t byteCount = 0;
    if (__builtin_mul_overflow(count, getTraits(layout.dtype).bytes, &byteCount))
        return std::nullopt;
    return byteCount;
}

} // namespace driftscope
