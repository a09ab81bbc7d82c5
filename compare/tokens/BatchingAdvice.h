// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"
#include "model/Finding.h"

#include <span>

namespace driftscope {

/// If the runs batch their tokens differently, adds what that means for each of @p findings to its evidence or advice.
void addBatchingAdvice(const Alignment &alignment, std::span<Finding> findings);

} // namespace driftscope
