// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Dump.h"

#include <cstdint>
#include <vector>

namespace driftscope {

/// Sorts the nodes of @p dump into the order in which they finished. @p finishTimes, by node, decide; data flow, which
/// Value::checksum shows, and then names break ties. Returns false if the times were unusable, as after a plain copy.
bool sortCallsByTime(Dump &dump, std::vector<std::int64_t> finishTimes);

} // namespace driftscope
