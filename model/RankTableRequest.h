// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <vector>

namespace driftscope {

/// Which rows and columns of each rank's report to set side by side, as msprobe's merge_result does.
struct RankTableRequest
{
    std::string file; ///< Where this was read from, for messages.
    std::vector<std::string> apis; ///< A row is chosen if its name contains one of these, followed by a dot.
    std::vector<std::string> metrics; ///< Column headers. Empty for all metrics.
};

} // namespace driftscope
