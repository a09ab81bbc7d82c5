// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace driftscope {

/// How a DTensor is distributed over the ranks of its device mesh. Value::placement holds it as text.
struct Placement
{
    enum class Kind : std::uint8_t { Replicate, Shard, PartialSum, PartialAverage };

    struct MeshAxis
    {
        std::int64_t length = 0;
        Kind kind = Kind::Replicate;
        int tensorAxis = 0; ///< For Kind::Shard.

        bool operator==(const MeshAxis &) const = default;
    };

    std::vector<MeshAxis> meshAxes; ///< Outermost first.
    std::vector<int> ranks; ///< The mesh in row-major order.

    bool operator==(const Placement &) const = default;
};

/// "R2 S4:0 | 0 1 2 3 4 5 6 7": the kind, length and tensor axis of each mesh axis, and then the ranks.
std::string formatPlacement(const Placement &placement);
/// Nothing unless @p text is well formed and lists as many ranks as the mesh has.
std::optional<Placement> parsePlacement(std::string_view text);

} // namespace driftscope
