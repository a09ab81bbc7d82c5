// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Suppression.h"

#include <string>

namespace driftscope {

/// Reads the Finding::key of each finding that is marked as benign. Throws Error, naming the line at fault.
Suppressions readSuppressionFile(const std::string &file);

} // namespace driftscope
