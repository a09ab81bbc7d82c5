// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "importers/monitor/MonitorFiles.h"

namespace driftscope {

struct MonitorFile
{
    std::string path;
    MonitorFileName name;
};

/// One monitored tensor, as its first row describes it.
struct MonitoredTensor
{
    MonitorMetric metric;
    std::string name; ///< "layers.0.fc.weight". Starts with "1:" in the second chunk of a virtual pipeline.
    std::string shape;
    std::string dtype;
    std::array<bool, quantityCount> hasQuantity = {};
    bool hasChecksum = false;
};

/// One tensor in one step, with its micro-batches combined.
struct MonitorSample
{
    std::uint32_t tensor = 0;
    std::int32_t step = 0;
    std::array<float, quantityCount> quantities = {};
    std::uint32_t checksum = 0;
};

/// What a few files hold.
struct MonitorRows
{
    std::vector<MonitoredTensor> tensors;
    std::vector<MonitorSample> samples;
    int decimals = 0; ///< The most that a number had.
    Diagnostics diagnostics;
};

/// A file that cannot be read to its end keeps the rows before the damage, and adds an error.
MonitorRows readMonitorRows(std::span<const MonitorFile> files, const TaskContext &task);

} // namespace driftscope
