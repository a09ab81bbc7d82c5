// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/Memory.h"

#include "base/Parallel.h"

namespace driftscope {

void prefaultMemory(std::span<std::byte> memory)
{
    constexpr std::size_t pageBytes = 4 << 10;
    constexpr std::size_t sliceBytes = 2 << 20; // A huge page.
    if (memory.size() < 2 * sliceBytes)
        return;
    parallelForSlices(memory.size(), sliceBytes, [&](std::size_t first, std::size_t last) {
        for (std::size_t offset = first; offset < last; offset += pageBytes)
            memory[offset] = std::byte();
    });
}

} // namespace driftscope
