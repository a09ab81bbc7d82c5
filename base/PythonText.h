// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace driftscope {

/// The size of a buffer for formatPythonFloat(), with a few bytes to spare for a suffix.
inline constexpr std::size_t numberBufferBytes = 48;

/// Writes what appendPythonFloat() appends, and returns its end. May overwrite numberBufferBytes at @p out.
char *formatPythonFloat(char *out, double number);

/// Appends what Python's repr() gives for a float: "1.0", "1e-05", "nan", "-inf".
void appendPythonFloat(std::string &out, double number);

/// Appends a Python string literal, which is on one line and holds no control character.
void appendPythonString(std::string &out, std::string_view text);

} // namespace driftscope
