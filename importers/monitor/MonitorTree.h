// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "importers/monitor/MonitorRows.h"

namespace driftscope {

/// Adds a node and a value for each tensor, in this order, below groups for its metric and the modules in its name.
/// Tensors of one metric must be adjacent.
void buildMonitorTree(Dump &dump, std::span<const MonitoredTensor> tensors);

} // namespace driftscope
