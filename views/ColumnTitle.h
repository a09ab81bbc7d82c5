// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/columns/Columns.h"

#include <QString>

namespace driftscope {

/// A column's header in the reader's language. The names of msprobe's metrics stay as its users know them.
QString formatTitle(const Column &column);

} // namespace driftscope
