// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/xlsx/SheetXml.h"

#include "base/PythonText.h"
#include "exporters/ByteSearch.h"

#include <QString>

#include <charconv>
#include <cmath>

namespace driftscope {
namespace {

constexpr std::size_t longestCell = 32767;

/// Whether the text needs no more than XML's own escapes, as nearly every name and word does.
bool isPlainCellText(std::string_view text)
{
    const bool mayContainCodeLookalike = text.size() >= std::string_view("_x0041_").size() && text.contains("_x");
    return !containsAnyByte(text, [](auto byte) { return (byte < 0x20) | (byte >= 0x7f); }) && !mayContainCodeLookalike
        && text.size() <= longestCell && text.front() != ' ' && text.back() != ' ';
}

void appendXmlText(TextBuffer &out, std::string_view text)
{
    if (!containsAnyByte(text, [](auto byte) { return (byte == '&') | (byte == '<') | (byte == '>'); }))
        return out.append(text);
    for (const char character : text) {
        if (character == '&' || character == '<' || character == '>')
            out.append(character == '&' ? "&amp;" : character == '<' ? "&lt;" : "&gt;");
        else
            out.append(character);
    }
}

/// Spreadsheets read "_x0041_" as "A", unless its first underscore is itself written that way.
void escapeCodeLookalikes(std::string &text)
{
    for (std::size_t index = 0; (index = text.find("_x", index)) != std::string::npos; ++index) {
        const std::size_t end = text.find_first_not_of("0123456789abcdefABCDEF", index + 2);
        if (end == index + 6 && text[end] == '_') {
            text.insert(index, "_x005F");
            index += 6;
        }
    }
}

void appendDigits(TextBuffer &out, std::int64_t number)
{
    char *end = out.prepare(numberBufferBytes);
    out.setEnd(std::to_chars(end, end + numberBufferBytes, number).ptr);
}

} // namespace

std::string escapeSheetText(std::string_view text)
{
    QString safe = toQString(text);
    for (QChar &letter : safe) {
        if ((letter.unicode() < 0x20 && letter != u'\n' && letter != u'\t') || letter.unicode() >= 0xfffe)
            letter = QChar::ReplacementCharacter;
    }
    if (static_cast<std::size_t>(safe.size()) > longestCell) {
        safe.truncate(safe[longestCell - 2].isHighSurrogate() ? longestCell - 2 : longestCell - 1);
        safe += u'…';
    }
    std::string bytes = safe.toStdString();
    escapeCodeLookalikes(bytes);
    return bytes;
}

SheetRow::SheetRow(TextBuffer &xml, std::size_t number)
    : m_xml(xml)
{
    m_xml.append("<row r=\"");
    appendDigits(m_xml, static_cast<std::int64_t>(number));
    m_xml.append("\">");
}

void SheetRow::openCell(int style)
{
    // Cells follow one another without addresses, which halves the bytes to compress.
    if (style == 0)
        return m_xml.append("<c");
    m_xml.append("<c s=\"");
    appendDigits(m_xml, style);
    m_xml.append('"');
}

void SheetRow::add(const Cell &cell)
{
    if (cell.kind == Cell::Kind::Text)
        return addText(cell.text);
    if (!std::isfinite(cell.number))
        return addText(cell.toString());
    openCell(cell.kind == Cell::Kind::Percent ? m_style.percent : m_style.plain);
    m_xml.append("><v>");
    if (std::abs(cell.number) < 0x1p53 && static_cast<double>(static_cast<std::int64_t>(cell.number)) == cell.number)
        appendDigits(m_xml, static_cast<std::int64_t>(cell.number));
    else
        m_xml.setEnd(formatPythonFloat(m_xml.prepare(numberBufferBytes), cell.number));
    m_xml.append("</v></c>");
}

void SheetRow::addText(std::string_view text)
{
    openCell(m_style.plain);
    if (text.empty()) {
        m_xml.append("/>");
    } else if (isPlainCellText(text)) {
        m_xml.append(" t=\"str\"><v>");
        appendXmlText(m_xml, text);
        m_xml.append("</v></c>");
    } else {
        m_xml.append(R"( t="inlineStr"><is><t xml:space="preserve">)");
        appendXmlText(m_xml, escapeSheetText(text));
        m_xml.append("</t></is></c>");
    }
}

void SheetRow::addSharedText(std::uint32_t index)
{
    openCell(m_style.plain);
    m_xml.append(" t=\"s\"><v>");
    appendDigits(m_xml, index);
    m_xml.append("</v></c>");
}

} // namespace driftscope
