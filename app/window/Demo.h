// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"

#include <QString>

namespace driftscope {

/// Writes the embedded demo to the user's cache unless it is there, and returns the directory that holds "target",
/// "bench" and the model's source. Throws Error.
QString unpackDemo(const TaskContext &task = {});

} // namespace driftscope
