// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/Escaping.h"

#include "base/TextBuffer.h"
#include "base/TranslatableMessage.h"
#include "exporters/ByteSearch.h"

#include <QString>

#include <charconv>
#include <cmath>

namespace driftscope {
namespace {

bool startsLikeFormula(std::string_view text)
{
    const char first = text.front();
    if (first != '=' && first != '+' && first != '-' && first != '@' && first != '\t' && first != '\r')
        return false;
    double number = 0;
    return std::from_chars(text.begin(), text.end(), number).ptr != text.end() || !std::isfinite(number);
}

bool needsCsvQuotes(std::string_view text)
{
    return containsAnyByte(text, [](auto byte) {
        return (byte == ',') | (byte == '"') | (byte == '\n') | (byte == '\r') | (byte == '\t');
    });
}

} // namespace

void appendCsvField(TextBuffer &out, std::string_view text)
{
    if (text.empty())
        return;
    const bool isQuoted = needsCsvQuotes(text);
    if (isQuoted)
        out.append('"');
    if (startsLikeFormula(text))
        out.append('\'');
    for (std::size_t quote = 0; isQuoted && (quote = text.find('"')) != std::string_view::npos;) {
        out.append(text.substr(0, quote + 1));
        out.append('"');
        text.remove_prefix(quote + 1);
    }
    out.append(text);
    if (isQuoted)
        out.append('"');
}

void appendCsvField(std::string &out, std::string_view text)
{
    TextBuffer field;
    appendCsvField(field, text);
    out += field.getText();
}

std::string escapeHtml(std::string_view text, std::size_t limit)
{
    QString shown = toQString(escapeTerminalText(text));
    if (static_cast<std::size_t>(shown.size()) > limit)
        shown = shown.first(static_cast<qsizetype>(limit)) + u'…';
    return shown.toHtmlEscaped().toStdString();
}

std::string escapeTerminalText(std::string_view text)
{
    QString safe;
    for (const QChar letter : toQString(text)) {
        const QChar::Category category = letter.category();
        if (category == QChar::Other_Control || category == QChar::Other_Format || category == QChar::Separator_Line
            || category == QChar::Separator_Paragraph)
            safe += QString::asprintf("\\u%04x", letter.unicode());
        else
            safe += letter;
    }
    return safe.toStdString();
}

} // namespace driftscope
