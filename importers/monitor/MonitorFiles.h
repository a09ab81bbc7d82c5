// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"
#include "model/TimeSeries.h"

#include <filesystem>

namespace driftscope {

/// The last part of DumpSource::file for a directory that a training monitor or a gradient probe wrote.
inline constexpr const char *monitorDirectoryFiles = "*.csv";

/// "actv_0-49.csv", the second monitor's "module_step0-49.csv", or the probe's "grad_summary_7.csv".
struct MonitorFileName
{
    std::string metric;
    std::int32_t firstStep = 0;

    bool isProbe() const { return metric == "grad_summary"; }
    /// Whether the metric is one that holds the statistics of tensors.
    bool isKnown() const;
};

std::optional<MonitorFileName> parseMonitorFileName(std::string_view name);
bool isMonitorFile(std::string_view name);

/// What the rows of a file, or of one `scope` in it, are about. All collectors get the first monitor's names.
struct MonitorMetric
{
    std::string_view name;
    Phase phase = Phase::Gradient;
};

std::optional<MonitorMetric> getMonitorMetric(std::string_view word);

/// For one file, or for monitorDirectoryFiles in a directory.
DumpSource makeMonitorSource(const std::filesystem::path &file);

/// Whether the directory is named like "Jan05_01-00-16-rank0-c2df2238".
bool hasStartTime(const std::filesystem::path &directory);
/// Newest first. The names have no year.
void sortByStartTime(std::vector<std::filesystem::path> &directories);

} // namespace driftscope
