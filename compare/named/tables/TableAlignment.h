// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/Alignment.h"

namespace driftscope {

/// One row for each setting or check result. Two configurations pair by name and then by alias, and their rows are
/// ordered by SettingDifference. @p bench may be null.
Alignment alignTables(DumpPtr target, DumpPtr bench);

} // namespace driftscope
