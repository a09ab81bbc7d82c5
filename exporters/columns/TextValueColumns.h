// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/columns/Columns.h"

namespace driftscope {

/// The columns of two configurations, or those of a check's result file, followed by the result.
std::vector<Column> getTextValueColumns(const Comparison &comparison);

} // namespace driftscope
