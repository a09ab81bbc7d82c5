// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/xlsx/SheetCursor.h"

#include <xlsxwriter.h>

#include <cmath>
#include <utility>

namespace driftscope {

SheetCursor::SheetCursor(Workbook &workbook, LinkResolver resolveLink)
    : m_workbook(workbook)
    , m_resolveLink(std::move(resolveLink))
    , m_sheet(workbook.addSheet(sheetName))
    , m_bold(workbook.addFormat())
    , m_link(workbook.addFormat())
{
    format_set_bold(m_bold);
    format_set_font_color(m_link, 0x0b57d0);
    format_set_underline(m_link, LXW_UNDERLINE_SINGLE);
    for (std::size_t index = 0; index < statusCount; ++index) {
        m_statusFormats[index] = workbook.addFormat();
        format_set_align(m_statusFormats[index], LXW_ALIGN_LEFT);
        if (const std::optional<std::uint32_t> fill = getFill(static_cast<Status>(index)))
            format_set_bg_color(m_statusFormats[index], *fill);
    }
    worksheet_gridlines(m_sheet, LXW_HIDE_ALL_GRIDLINES);
}

void SheetCursor::writeText(std::size_t column, std::string_view text, lxw_format *format)
{
    worksheet_write_string(m_sheet, m_row, static_cast<lxw_col_t>(column), escapeSheetText(text).c_str(), format);
}

void SheetCursor::writeNumber(std::size_t column, double number, lxw_format *format)
{
    if (std::isfinite(number))
        worksheet_write_number(m_sheet, m_row, static_cast<lxw_col_t>(column), number, format);
    else if (!std::isnan(number))
        writeText(column, formatFigureNumber(number), format);
}

bool SheetCursor::writeLink(std::size_t column, const TreeLink &link)
{
    const std::string address = m_resolveLink(link);
    if (!address.empty())
        worksheet_write_url(m_sheet, m_row, static_cast<lxw_col_t>(column), address.c_str(), m_link);
    return !address.empty();
}

void SheetCursor::addHeadings(const std::vector<TranslatableMessage> &headings)
{
    advance();
    for (std::size_t column = 0; column < headings.size(); ++column)
        writeText(column, headings[column].toUtf8(), m_workbook.headingFormat());
    advance();
}

void SheetCursor::addLine(const TranslatableMessage &label, std::string_view text)
{
    if (text.empty())
        return;
    writeText(0, label.toUtf8(), m_bold);
    writeText(1, text);
    advance();
}

void SheetCursor::writeLinkedLabel(const TranslatableMessage &label, const TreeLink &link)
{
    writeText(0, label.toUtf8(), writeLink(0, link) ? m_link : nullptr);
}

} // namespace driftscope
