// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <bit>
#include <cstdint>

namespace driftscope {

/// Mixes @p value into @p seed, which is a constant or an earlier result. Two numbers of 32 bits may also be passed,
/// and then never collide. Not cryptographic. Saved comparisons store fingerprints that derive from it, so the result
/// must be the same on every machine and in every release.
constexpr std::uint64_t mixHash(std::uint64_t seed, std::uint64_t value)
{
    std::uint64_t hash = ((std::rotl(seed, 32) ^ value) + 1) * 0x9e3779b97f4a7c15U;
    hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9U;
    return hash ^ hash >> 32;
}

} // namespace driftscope
