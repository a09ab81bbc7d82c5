// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QString>

namespace driftscope {

/// Sets up the application's name, icon and style. Call it once, before the first window.
void prepareApplication();

/// "light" or "dark". Anything else follows the desktop.
void useTheme(const QString &theme);

/// Like useLanguage(), and also for Qt's own dialogs. Widgets that exist keep their texts. Throws Error.
void useWindowLanguage(const QString &language);

} // namespace driftscope
