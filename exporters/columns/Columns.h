// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Cell.h"
#include "model/Comparison.h"

namespace driftscope {

/// A column of the report, described once for the window and every exporter.
struct Column
{
    std::string_view header; ///< Untranslated, because scripts read it.
    TranslatableMessage description;
    bool isMetric = false; ///< A measure of difference that can be thresholded or plotted.
    bool isLargerBetter = false;
    void (*read)(const Comparison &, AlignedValueId, Cell &) = nullptr;
    /// Set where cells are long or slow and repeat: rows with equal keys have equal text. Keys are small numbers.
    std::uint32_t (*textKey)(const Comparison &, AlignedValueId) = nullptr;
};

/// msprobe's columns for this comparison's mode, then ours.
std::vector<Column> getColumns(const Comparison &comparison);

} // namespace driftscope
