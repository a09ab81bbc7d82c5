// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <string>
#include <string_view>

namespace driftscope {

class TextBuffer;

// Each keeps a user's text from being read as anything but text.

/// Appends one CSV field. Text that a spreadsheet would run as a formula gets a leading apostrophe; a number does not.
void appendCsvField(TextBuffer &out, std::string_view text);
void appendCsvField(std::string &out, std::string_view text);

/// For HTML and SVG, as content or in a quoted attribute. Cut short after @p limit characters.
std::string escapeHtml(std::string_view text, std::size_t limit = 2000);

/// Spells out control characters, line breaks and direction marks, as in "\u001b".
std::string escapeTerminalText(std::string_view text);

} // namespace driftscope
