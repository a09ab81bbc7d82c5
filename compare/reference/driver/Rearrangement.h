// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "compare/reference/driver/PreparedCall.h"

#include <optional>

namespace driftscope::reference {

/// An equivalent of the large @p call that needs less memory, if there is one. An embedding keeps only the rows in
/// use. A batch normalization gets the shape [1, channels, elements], so that it can be sliced by channel.
std::optional<PreparedCall> rearrangeCall(const PreparedCall &call, const TaskContext &task);

} // namespace driftscope::reference
