// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/reference/driver/PreparedCall.h"
#include "model/Recomputation.h"

#include <span>

namespace driftscope::reference {

/// Sets the pattern and its clause in @p value, the faulty result @p resultIndex of @p call. @p reference is the whole
/// reference, or empty if that is too large to hold, in which case only a gain is recognized.
void describeFaultPattern(const PreparedCall &call, std::size_t resultIndex, std::span<const double> reference,
                          RecomputedValue &value, const TaskContext &task);

} // namespace driftscope::reference
