// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/TranslatableMessage.h"

#include <QCoreApplication>

namespace driftscope {
namespace {

std::string translate(const std::string &source)
{
    // lupdate 6.4 loses track of the namespace in some files, and lists their messages under the bare class name.
    // StoredMessage has the messages of earlier releases, which saved comparisons contain.
    for (const char *context : {"driftscope::TranslatableMessage", "TranslatableMessage", "StoredMessage"}) {
        if (std::string message = QCoreApplication::translate(context, source.c_str()).toStdString(); message != source)
            return message;
    }
    return source;
}

/// The zero-based argument index of the placeholder that ends before @p end, or @p fallback if there is none.
std::size_t findLastArgumentIndex(std::string_view pattern, std::size_t end, std::size_t fallback)
{
    for (; end >= 2; --end) {
        if (pattern[end - 2] == '%' && pattern[end - 1] >= '1' && pattern[end - 1] <= '9')
            return static_cast<std::size_t>(pattern[end - 1] - '1');
    }
    return fallback;
}

/// Replaces each %{singular|plural} and %{N:singular|plural} in @p pattern with the form that its argument selects.
std::string selectPluralForms(std::string pattern, const std::vector<TranslatableMessage> &arguments)
{
    for (std::size_t begin = pattern.find("%{"); begin != std::string::npos; begin = pattern.find("%{", begin)) {
        const std::size_t separator = pattern.find('|', begin);
        const std::size_t end = pattern.find('}', separator);
        if (end == std::string::npos)
            break;
        const bool hasIndex = pattern[begin + 3] == ':';
        const std::size_t index
            = hasIndex ? static_cast<std::size_t>(pattern[begin + 2] - '1') : findLastArgumentIndex(pattern, begin, 0);
        const bool isSingular = index < arguments.size() && arguments[index].pattern() == "1";
        const std::size_t formBegin = isSingular ? begin + (hasIndex ? 4 : 2) : separator + 1;
        const std::string form = pattern.substr(formBegin, (isSingular ? separator : end) - formBegin);
        pattern.replace(begin, end + 1 - begin, form);
        begin += form.size();
    }
    return pattern;
}

} // namespace

TranslatableMessage::TranslatableMessage(std::string pattern, bool translatable,
                                         std::vector<TranslatableMessage> arguments)
    : m_pattern(std::move(pattern))
    , m_translatable(translatable)
    , m_arguments(std::move(arguments))
{
}

TranslatableMessage TranslatableMessage::arg(TranslatableMessage argument) &&
{
    m_arguments.push_back(std::move(argument));
    return std::move(*this);
}

TranslatableMessage TranslatableMessage::arg(double argument, int digits) &&
{
    constexpr int maxPositionalExponent = 5;
    QByteArray text = QByteArray::number(argument, 'g', digits);
    if (const qsizetype separator = text.indexOf('e'); separator >= 0) {
        const int exponent = text.sliced(separator + 1).toInt();
        text = exponent >= 0 && exponent <= maxPositionalExponent
            ? QByteArray::number(text.toDouble(), 'f', 0)
            : QByteArray(text.first(separator + 1) + QByteArray::number(exponent));
    }
    return std::move(*this).arg(text.toStdString());
}

std::string TranslatableMessage::toUtf8() const
{
    std::string pattern = m_translatable ? selectPluralForms(translate(m_pattern), m_arguments) : m_pattern;
    if (m_arguments.empty())
        return pattern;
    std::string result;
    for (std::size_t index = 0; index < pattern.size(); ++index) {
        const auto number = static_cast<std::size_t>(pattern[index + 1] - '1');
        if (pattern[index] == '%' && number < m_arguments.size()) {
            result += m_arguments[number].toUtf8();
            ++index;
        } else {
            result += pattern[index];
        }
    }
    // A phrase that opens a sentence gets its capital; a user's name never does.
    const TranslatableMessage &first = m_arguments.front();
    if (pattern.starts_with("%1") && pattern.ends_with('.') && first.m_translatable
        && first.m_pattern.starts_with("the "))
        result.front() = 'T';
    return result;
}

QString TranslatableMessage::toQString() const
{
    return driftscope::toQString(toUtf8());
}

QString toQString(std::string_view utf8)
{
    return QString::fromUtf8(utf8.data(), static_cast<qsizetype>(utf8.size()));
}

} // namespace driftscope
