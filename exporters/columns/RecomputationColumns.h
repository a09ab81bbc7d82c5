// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/columns/Columns.h"

#include <vector>

namespace driftscope {

/// Local errors, bounds and inherited errors. Empty unless @p comparison has a recomputation.
std::vector<Column> getRecomputationColumns(const Comparison &comparison);

} // namespace driftscope
