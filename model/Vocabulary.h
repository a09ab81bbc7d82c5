// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace driftscope {

/// The tokens of a tokenizer.
struct Vocabulary
{
    /// By token id, the bytes that the token adds to a text, which need not be valid UTF-8. Empty for an unused id.
    std::vector<std::string> tokens;
};

/// The text of token @p id as one line of valid UTF-8, in which control characters, invisible characters and the bytes
/// of incomplete characters are escaped: "\n", "\u202e", "\xe4". It is not escaped for HTML. Empty if @p vocabulary is
/// null or lacks the token.
std::string formatTokenText(const Vocabulary *vocabulary, std::int64_t id);

/// The id and, if it is known, the quoted text: `5762 " wearing"`. "?" for a negative @p id.
std::string formatToken(const Vocabulary *vocabulary, std::int64_t id);

} // namespace driftscope
