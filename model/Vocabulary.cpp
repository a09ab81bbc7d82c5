// SPDX-License-Identifier: GPL-3.0-or-later

#include "model/Vocabulary.h"

#include <QByteArray>
#include <QList>
#include <QString>
#include <QStringDecoder>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <iterator>
#include <string_view>

namespace driftscope {
namespace {

std::string formatEscape(std::string_view prefix, char32_t code, int digitCount)
{
    return std::string(prefix) + QByteArray::number(uint(code), 16).rightJustified(digitCount, '0').toStdString();
}

std::string formatCharacter(char32_t code, std::string_view bytes)
{
    constexpr std::u32string_view named = U"\n\r\t\\";
    if (const std::size_t index = named.find(code); index != std::u32string_view::npos)
        return {'\\', "nrt\\"[index]};
    if (code == U' ' || (QChar::isPrint(code) && !QChar::isSpace(code)))
        return std::string(bytes);
    return QChar::requiresSurrogates(code) ? formatEscape("\\U", code, 8) : formatEscape("\\u", code, 4);
}

} // namespace

std::string formatTokenText(const Vocabulary *vocabulary, std::int64_t id)
{
    if (vocabulary == nullptr || id < 0 || id >= std::ssize(vocabulary->tokens))
        return {};
    std::string text;
    for (std::string_view rest = vocabulary->tokens[static_cast<std::size_t>(id)]; !rest.empty();) {
        const auto leadingByte = static_cast<unsigned char>(rest.front());
        const std::string_view bytes = rest.substr(0, std::max(1, std::countl_one(leadingByte)));
        QStringDecoder decoder(QStringDecoder::Utf8,
                               QStringDecoder::Flag::Stateless | QStringDecoder::Flag::ConvertInitialBom);
        const QString character = decoder(QByteArrayView(bytes.data(), std::ssize(bytes)));
        const bool isValid = !decoder.hasError() && !character.isEmpty();
        text += isValid ? formatCharacter(character.toUcs4().front(), bytes) : formatEscape("\\x", leadingByte, 2);
        rest.remove_prefix(isValid ? bytes.size() : 1);
    }
    return text;
}

std::string formatToken(const Vocabulary *vocabulary, std::int64_t id)
{
    if (id < 0)
        return "?";
    const std::string text = formatTokenText(vocabulary, id);
    return text.empty() ? std::to_string(id) : std::to_string(id) + " \"" + text + '"';
}

} // namespace driftscope
