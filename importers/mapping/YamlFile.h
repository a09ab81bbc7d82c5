// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Diagnostic.h"

namespace driftscope {

/// One value of a YAML document, with its aliases expanded. Scalars stay text.
struct YamlValue
{
    enum class Kind : std::uint8_t { Null, Scalar, List, Map };

    Kind kind = Kind::Null;
    int line = 0; ///< Of the key, for an entry of a map.
    std::string key; ///< For an entry of a map.
    std::string text;
    std::vector<YamlValue> items; ///< A list's items or a map's entries, in file order.

    /// The last entry of a map under @p wanted, or null.
    const YamlValue *find(std::string_view expected) const;
};

inline constexpr std::size_t maxYamlBytes = std::size_t(64) << 20;
inline constexpr std::size_t maxYamlDepth = 32;
/// What aliases may add to a document, counting the text and the bookkeeping of each repeated value.
inline constexpr std::size_t maxYamlAliasBytes = std::size_t(64) << 20;

/// The documents in @p text. Throws Error, naming @p file and the line, if it is malformed or past a limit.
std::vector<YamlValue> parseYaml(const std::string &text, const std::string &file);
std::vector<YamlValue> readYamlFile(const std::string &file);

/// The items of a list of texts; a single text counts as a list of one. Throws Error for anything else.
std::vector<std::string> getTexts(const YamlValue &list, const std::string &file);

/// "line 3: cause", for @p file.
Error makeErrorAtLine(const std::string &file, int line, TranslatableMessage cause);

} // namespace driftscope
