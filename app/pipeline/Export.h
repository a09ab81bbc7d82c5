// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/pipeline/ComparisonPipeline.h"

namespace driftscope {

enum class Format : std::uint8_t { Xlsx, Csv, Html, Drift };

/// Also the format's name on the command line.
std::string_view getExtension(Format format);
std::optional<Format> parseFormatExtension(std::string_view extension);

/// "20270102174500", as in the names of msprobe's reports.
std::string formatLocalTimestamp();

/// Throws Error if @p path lies in a tensor directory of @p pipeline: dumps are never written to.
void refuseOutputInsideDumps(const ComparisonPipeline &pipeline, const std::string &path);
void refuseOutputInsideDump(const DumpSource &source, const std::string &path);
/// Throws Error if @p directory cannot be created or is not writable.
void createWritableDirectory(const std::string &directory);
/// Creates @p directory, so that a place that cannot be written to is refused before the work and not after it.
void prepareOutputDirectory(const ComparisonPipeline &pipeline, const std::string &directory);

/// Writes one comparison of @p pipeline to @p file. A .drift file holds the whole run, so its other dump pairs are
/// compared.
void exportComparison(const ComparisonPipeline &pipeline, const Comparison &comparison, Format format,
                      const std::string &file, const TaskContext &task = {});
/// The same for dump pair @p dumpPairIndex of @p report. A workbook then begins with the whole run's overview, and an
/// HTML page covers the whole run, for which up to four other dump pairs are compared.
void exportComparisonInRun(const ComparisonPipeline &pipeline, const ComparisonReport &report,
                           std::size_t dumpPairIndex, const Comparison &comparison, Format format,
                           const std::string &file, const TaskContext &task = {});

struct ExportedRun
{
    ComparisonReport result;
    std::vector<std::string> files;
};

/// Compares every dump pair and writes its tables into @p directory, under msprobe's names. HTML and .drift are one
/// file for the whole run. No file is replaced.
ExportedRun exportRun(const ComparisonPipeline &pipeline, const std::set<Format> &formats, const std::string &directory,
                      const TaskContext &task = {}, const ComparisonPipeline::ComparisonCallback &onCompared = {});

} // namespace driftscope
