// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cmath>

namespace driftscope {

inline constexpr double maxMaskFill = -9000; // -1e4 is -9984 in bfloat16.

/// Whether @p number is the kind that attention masks are filled with: -inf, a dtype's minimum, -1e9 or -1e4.
inline bool isMaskFill(double number)
{
    return number <= maxMaskFill;
}

/// Whether a tensor's @p minimum is mask fill, and so far below its @p maximum that it can only stand for -inf.
inline bool isDominantMaskFill(double minimum, double maximum)
{
    constexpr double minMagnitudeRatio = 30;
    return isMaskFill(minimum) && (std::isinf(minimum) || -minimum >= minMagnitudeRatio * std::abs(maximum));
}

} // namespace driftscope
