// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Placement.h"

#include <sstream>

namespace driftscope {
namespace {

constexpr std::string_view placementLetters = "RSPA"; // By Placement::Kind.

} // namespace

std::string formatPlacement(const Placement &placement)
{
    std::string text;
    for (const Placement::MeshAxis &axis : placement.meshAxes) {
        text.append(1, placementLetters[static_cast<std::size_t>(axis.kind)]).append(std::to_string(axis.length));
        if (axis.kind == Placement::Kind::Shard)
            text.append(":").append(std::to_string(axis.tensorAxis));
        text += ' ';
    }
    text += '|';
    for (const int rank : placement.ranks)
        text.append(" ").append(std::to_string(rank));
    return text;
}

std::optional<Placement> parsePlacement(std::string_view text)
{
    std::istringstream stream{std::string(text)};
    Placement placement;
    std::int64_t rankCount = 1;
    for (char letter = 0; stream >> letter && letter != '|';) {
        const std::size_t kind = placementLetters.find(letter);
        if (kind == std::string_view::npos)
            return std::nullopt;
        Placement::MeshAxis axis{.kind = static_cast<Placement::Kind>(kind)};
        stream >> axis.length;
        if (axis.kind == Placement::Kind::Shard)
            stream.ignore() >> axis.tensorAxis;
        if (!stream || axis.length < 1 || __builtin_mul_overflow(rankCount, axis.length, &rankCount))
            return std::nullopt;
        placement.meshAxes.push_back(axis);
    }
    for (int rank = 0; stream >> rank;)
        placement.ranks.push_back(rank);
    if (placement.meshAxes.empty() || std::ssize(placement.ranks) != rankCount)
        return std::nullopt;
    return placement;
}

} // namespace driftscope
