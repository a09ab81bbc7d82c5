// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QIcon>

namespace driftscope {

/// The line icon resources/icons/NAME.svg, in the text colour of whichever theme is in use when it is painted.
QIcon lineIcon(const char *name);

} // namespace driftscope
