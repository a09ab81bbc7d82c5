// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

#include <functional>
#include <vector>

namespace driftscope {

/// The dumps that the ranks of one run wrote for one step.
struct PeerDumps
{
    std::vector<int> ranks; ///< Sorted; the own rank included.
    std::function<DumpPtr(int rank)> load; ///< Throws Error.
};

} // namespace driftscope
