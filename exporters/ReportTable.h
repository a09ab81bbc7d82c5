// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/columns/Columns.h"

#include <functional>

namespace driftscope {

std::vector<AlignedValueId> getAllRows(const Comparison &comparison);

/// The texts of a column by Column::textKey, each read and encoded once however many of @p rows show it.
/// Empty for a column without a key.
std::vector<std::string> getRepeatedTexts(const Comparison &comparison, const Column &column,
                                          std::span<const AlignedValueId> rows,
                                          const std::function<std::string(std::string_view)> &encode);

} // namespace driftscope
