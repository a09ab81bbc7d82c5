// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <vector>

class QString;

namespace driftscope {

/// A sentence for the user that is translated when it is shown, so results and saved comparisons follow the
/// reader's language. Arguments replace %1 to %9 in one pass: a "%2" inside a user's name stays text.
///
/// "%1 %{call|calls}" takes the singular if the preceding placeholder's argument is "1"; "%{2:is|are}" names its
/// argument. A translation uses the same syntax or omits it.
class TranslatableMessage
{
public:
    TranslatableMessage() = default;
    /// Marks @p source for translation. lupdate needs a string literal here.
    static TranslatableMessage tr(const char *source) { return {source, true, {}}; }
    /// Names, paths and numbers, which no language changes.
    static TranslatableMessage verbatim(std::string_view text) { return {std::string(text), false, {}}; }
    TranslatableMessage(std::string pattern, bool translatable, std::vector<TranslatableMessage> arguments);

    TranslatableMessage arg(TranslatableMessage argument) &&;
    TranslatableMessage arg(std::string_view argument) && { return std::move(*this).arg(verbatim(argument)); }
    /// Rounded for reading, to @p digits significant digits.
    TranslatableMessage arg(double argument, int digits = 3) &&;
    template<std::integral Integer>
    TranslatableMessage arg(Integer argument) &&
    {
        return std::move(*this).arg(std::to_string(argument));
    }

    bool empty() const { return m_pattern.empty(); }
    std::string toUtf8() const;
    QString toQString() const;

    const std::string &pattern() const { return m_pattern; }
    bool isTranslatable() const { return m_translatable; }
    const std::vector<TranslatableMessage> &arguments() const { return m_arguments; }
    bool operator==(const TranslatableMessage &) const = default;

private:
    std::string m_pattern;
    bool m_translatable = false;
    std::vector<TranslatableMessage> m_arguments;
};

QString toQString(std::string_view utf8);

} // namespace driftscope
