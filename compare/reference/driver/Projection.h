// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/reference/driver/PreparedCall.h"

#include <optional>

namespace driftscope::reference {

/// A much smaller call whose results have about the same local error as those of @p call, if that is a large product
/// or convolution. Those are linear in each operand, so they commute with a count sketch along a free axis: a random
/// projection that adds each index, with a random sign, to one of 16 buckets.
std::optional<PreparedCall> projectCall(const PreparedCall &call, const TaskContext &task);

} // namespace driftscope::reference
