// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <span>

namespace driftscope {

/// Maps the pages of newly allocated @p memory on all cores, if it is large. Otherwise the one thread that fills a
/// table waits while the system clears each page. The content is unspecified afterwards.
void prefaultMemory(std::span<std::byte> memory);

} // namespace driftscope
