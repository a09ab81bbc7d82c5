// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <string_view>

namespace driftscope::test {

/// Creates the directories above @p path too. Throws if it cannot.
void writeFile(const std::string &path, std::string_view bytes);
std::string readFile(const std::string &path);

} // namespace driftscope::test
