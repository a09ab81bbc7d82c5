// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TranslatableMessage.h"

#include <vector>

namespace driftscope {

/// "0-3, 8": sorted, and without duplicates.
std::string listNumbers(std::vector<int> numbers);
/// "rank 1" or "ranks 0-3, 8".
TranslatableMessage describeRanks(const std::vector<int> &ranks);
/// "step 1" or "steps 0-3, 8".
TranslatableMessage describeSteps(const std::vector<int> &steps);
/// With enough digits to show two of its difference from 1: "1.25", "1.000021".
TranslatableMessage formatFactor(double factor);
/// With the fewest digits, at least 4, that distinguish @p number from @p other.
TranslatableMessage formatDistinctNumber(double number, double other);

} // namespace driftscope
