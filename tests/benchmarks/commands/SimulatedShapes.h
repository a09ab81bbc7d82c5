// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace driftscope::bench {

/// A statistics dump that is extreme in one dimension. Its time must grow linearly with `size`.
struct SimulatedShape
{
    std::string_view name;
    int maxSize = 0;
    void (*write)(const std::string &root, int size, bool isTarget) = nullptr;
};

std::vector<SimulatedShape> getSimulatedShapes();

} // namespace driftscope::bench
