// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>

namespace driftscope {

/// Shows every Text in @p language, such as "zh_CN" or "en", from now on. An empty one follows the user's locale.
/// Needs the application object. Throws Error for a language that was asked for and has no translation.
void useLanguage(const std::string &language);

} // namespace driftscope
