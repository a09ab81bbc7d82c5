// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TranslatableMessage.h"

#include <QCommandLineParser>

namespace driftscope {

struct Option
{
    std::string_view name; ///< After two dashes.
    std::string_view shortName; ///< After one dash. msprobe's "-tp" is not its "--tp".
    /// Empty for a flag. A value in brackets may be left out, and one that ends in "..." may be several words.
    std::string_view value;
    TranslatableMessage help; ///< Empty for an option that is accepted but not listed.
};

using Options = std::vector<Option>;

/// The lines of --help for @p options.
std::string describeOptions(const Options &options);

/// A program's arguments, read the way msprobe spells them.
class CommandLine
{
public:
    /// @p arguments start with the program's name. Throws Error for an unknown option or a missing value.
    CommandLine(const Options &options, const QStringList &arguments);

    bool has(std::string_view name) const;
    /// The last value given, or an empty string.
    std::string value(std::string_view name) const;
    std::vector<std::string> values(std::string_view name) const;
    /// Every item of every value, where values are lists with commas.
    QStringList items(std::string_view name) const;
    std::vector<std::string> positionals() const;

private:
    QCommandLineParser m_parser;
};

} // namespace driftscope
