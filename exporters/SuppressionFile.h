// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Suppression.h"

#include <string>

namespace driftscope {

/// Writes the Finding::key of each finding that the user marked as benign, as YAML. Atomic; throws Error.
void writeSuppressionFile(const Suppressions &suppressions, const std::string &file);

} // namespace driftscope
