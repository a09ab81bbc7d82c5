// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Comparison.h"
#include "model/ComparisonReport.h"

namespace driftscope {

/// What a worksheet holds below its header. Longer tables continue on further sheets.
inline constexpr std::size_t maxSheetRows = 1'048'575;

struct Overview;

/// The run that a comparison belongs to.
struct RunContext
{
    const Overview &overview;
    std::size_t dumpPairIndex = 0;
};

// Each writes its file atomically, and throws Error or CancelledError without leaving a trace.

void writeCsv(const Comparison &comparison, const std::string &file, const TaskContext &task = {});
void writeXlsx(const Comparison &comparison, const std::string &file, const TaskContext &task = {});
/// For a run of several steps or ranks, see HtmlReport.
void writeHtml(const Comparison &comparison, const std::string &file, const TaskContext &task = {});
/// The Findings sheet begins with the overview of @p run, and not with that of @p comparison alone.
void writeXlsx(const Comparison &comparison, const RunContext &run, const std::string &file,
               const TaskContext &task = {});

/// With only @p rows in the table, in that order.
void writeCsv(const Comparison &comparison, std::span<const AlignedValueId> rows, const std::string &file,
              const TaskContext &task = {});
void writeXlsx(const Comparison &comparison, std::span<const AlignedValueId> rows, const std::string &file,
               const TaskContext &task = {}, std::size_t rowsPerSheet = maxSheetRows);

/// "compare_result_step0_rank1_20270102174500.csv", as msprobe names it.
std::string makeReportFileName(const Comparison &comparison, std::string_view timestamp, std::string_view extension);

/// What `--json` prints.
std::string formatSummaryJson(const ComparisonReport &result);
/// The short summary for a person, safe to print on a terminal.
std::string formatSummaryText(const ComparisonReport &result);

} // namespace driftscope
