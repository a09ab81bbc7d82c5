// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <cstdint>

/// What the JSON importer refuses to go beyond. docs/formats.md lists these.
namespace driftscope::jsonLimits {

inline constexpr std::uint64_t fileBytes = std::uint64_t(64) << 30;
inline constexpr std::uint64_t entryBytes = std::uint64_t(256) << 20;
inline constexpr std::size_t headerBytes = std::size_t(1) << 20;
inline constexpr int nesting = 512;
inline constexpr std::size_t slotBytes = 4096;
inline constexpr std::size_t dimensions = 64;

} // namespace driftscope::jsonLimits
