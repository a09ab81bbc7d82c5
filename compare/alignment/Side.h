// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <array>
#include <cstdint>

namespace driftscope::pairing {

/// Indexes the two runs, for logic that treats them alike.
enum Side : std::uint8_t { TargetSide, BenchSide };

inline constexpr std::array bothSides = {TargetSide, BenchSide};

template<typename T>
using PerSide = std::array<T, 2>;

inline Side opposite(Side side)
{
    return side == TargetSide ? BenchSide : TargetSide;
}

/// @p own on @p side, and @p other opposite.
template<typename T>
PerSide<T> fromSide(Side side, const T &own, const T &other)
{
    return side == TargetSide ? PerSide<T>{own, other} : PerSide<T>{other, own};
}

} // namespace driftscope::pairing
