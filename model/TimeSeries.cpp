// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/TimeSeries.h"

#include <algorithm>

namespace driftscope {

std::optional<std::size_t> TimeSeriesTable::indexOf(std::int32_t step) const
{
    const auto found = std::ranges::lower_bound(steps, step);
    return found != steps.end() && *found == step ? std::optional<std::size_t>(found - steps.begin()) : std::nullopt;
}

} // namespace driftscope
