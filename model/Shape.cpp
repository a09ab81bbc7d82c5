// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Shape.h"

namespace driftscope {

Shape makeShape(std::span<const std::int64_t> dimensions)
{
    Shape shape{{dimensions.begin(), dimensions.end()}, 1, "["};
    for (const std::int64_t length : dimensions) {
        if (__builtin_mul_overflow(shape.elementCount, length, &shape.elementCount))
            shape.elementCount = std::numeric_limits<std::int64_t>::max();
        if (shape.text.size() > 1)
            shape.text += ", ";
        shape.text += std::to_string(length);
    }
    shape.text += ']';
    return shape;
}

ShapeId ShapePool::intern(std::span<const std::int64_t> dimensions)
{
    const ShapeId id(
        m_keys.intern({reinterpret_cast<const char *>(dimensions.data()), dimensions.size_bytes()}).index());
    if (id.index() == m_shapes.size())
        m_shapes.add(makeShape(dimensions));
    return id;
}

} // namespace driftscope
