// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/Reports.h"
#include "exporters/xlsx/Workbook.h"

namespace driftscope {

/// Adds the overview, the findings and the problems. They link into @p table, which shows @p rows of @p comparison.
/// Without @p run, the overview is that of @p comparison alone.
void addFindingsSheet(Workbook &workbook, const Comparison &comparison, const SheetTable &table,
                      std::span<const AlignedValueId> rows, const RunContext *run = nullptr);

} // namespace driftscope
