// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"

#include <nlohmann/json_fwd.hpp>

namespace driftscope {

/// The value of "generation" in the JSON summary; null if no run generates tokens.
nlohmann::ordered_json formatGenerationJson(const ComparisonReport &report);

} // namespace driftscope
