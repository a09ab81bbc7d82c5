// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace driftscope {

/// Whether @p matches holds for a byte of @p text. It must be a generic lambda without captures or short-circuiting
/// operators, since it is also called with a vector of 16 bytes.
template<typename Predicate>
bool containsAnyByte(std::string_view text, Predicate matches)
{
    using Block = std::uint8_t __attribute__((vector_size(16)));
    if (text.size() < sizeof(Block)) {
        static constexpr auto table = [] {
            std::array<bool, 256> result = {};
            for (std::size_t code = 0; code < result.size(); ++code)
                result[code] = Predicate()(static_cast<std::uint8_t>(code)) != 0;
            return result;
        }();
        bool isFound = false;
        for (const char character : text)
            isFound |= table[static_cast<std::uint8_t>(character)];
        return isFound;
    }
    decltype(matches(Block())) found = {};
    for (std::size_t offset = 0; offset < text.size(); offset += sizeof(Block)) {
        Block block;
        std::memcpy(&block, text.data() + std::min(offset, text.size() - sizeof block), sizeof block);
        found |= matches(block);
    }
    std::array<std::uint64_t, 2> halves = {};
    std::memcpy(halves.data(), &found, sizeof found);
    return (halves[0] | halves[1]) != 0;
}

} // namespace driftscope
