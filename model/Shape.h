// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/StringPool.h"

#include <span>

namespace driftscope {

/// The only dimension of a tensor whose number of axes is unknown, as in CANN. A length of -1 is unknown.
inline constexpr std::int64_t unknownRankLength = -2;

struct Shape
{
    std::vector<std::int64_t> dimensions;
    std::int64_t elementCount = 1; ///< Saturates instead of overflowing.
    std::string text; ///< As Python prints it: "[2, 12]".
};

Shape makeShape(std::span<const std::int64_t> dimensions);

/// Each distinct shape once: a dump has millions of tensors and a few dozen shapes.
class ShapePool
{
public:
    ShapeId intern(std::span<const std::int64_t> dimensions);
    /// The id "none" reads as the shape of a scalar.
    const Shape &operator[](ShapeId id) const { return id ? m_shapes[id] : m_scalar; }
    std::size_t size() const { return m_shapes.size(); }

private:
    StringPool m_keys;
    Table<ShapeId, Shape> m_shapes;
    Shape m_scalar = makeShape({});
};

} // namespace driftscope
