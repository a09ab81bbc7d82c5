// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/xlsx/Workbook.h"

#include "base/Platform.h"
#include "exporters/xlsx/Package.h"

#include <xlsxwriter.h>

#include <cerrno>
#include <format>
#include <utility>

namespace driftscope {

std::string SheetTable::getSheetName(std::size_t index) const
{
    return index < rowsPerSheet ? name : std::format("{} {}", name, index / rowsPerSheet + 1);
}

std::string SheetTable::linkTo(std::size_t index) const
{
    return std::format("internal:'{}'!A{}", getSheetName(index), index % rowsPerSheet + 2);
}

Workbook::Workbook(const std::string &file)
    : m_file(file)
    , m_outline(file)
    , m_workbook(workbook_new(m_outline.getOpenablePath().c_str()))
{
    if (!m_workbook)
        throw std::bad_alloc();
    m_headingFormat = addFormat();
    format_set_bold(m_headingFormat);
    format_set_font_color(m_headingFormat, LXW_COLOR_WHITE);
    format_set_bg_color(m_headingFormat, 0x2f3b4c);
    format_set_align(m_headingFormat, LXW_ALIGN_VERTICAL_CENTER);
    for (std::size_t status = 0; status < statusCount; ++status)
        m_styles[status] = addRowStyle(getFill(static_cast<Status>(status)));
}

Workbook::~Workbook()
{
    if (m_workbook)
        lxw_workbook_free(m_workbook);
}

lxw_worksheet *Workbook::addSheet(const std::string &name)
{
    lxw_worksheet *sheet = workbook_add_worksheet(m_workbook, name.c_str());
    if (!sheet)
        throw Error(m_file, TranslatableMessage::tr("Invalid worksheet name \"%1\".").arg(name));
    ++m_sheetCount;
    return sheet;
}

lxw_chart *Workbook::addLineChart()
{
    return workbook_add_chart(m_workbook, LXW_CHART_LINE);
}

lxw_format *Workbook::addFormat()
{
    return workbook_add_format(m_workbook);
}

void Workbook::addTable(const SheetTable &table)
{
    const auto lastColumn = static_cast<lxw_col_t>(table.headings.size() - 1);
    for (std::size_t first = 0; first == 0 || first < table.rowCount; first += table.rowsPerSheet) {
        const auto rowCount = static_cast<lxw_row_t>(std::min(table.rowsPerSheet, table.rowCount - first));
        lxw_worksheet *sheet = addSheet(table.getSheetName(first));
        for (lxw_col_t column = 0; column <= lastColumn; ++column) {
            worksheet_write_string(sheet, 0, column, table.headings[column].text.c_str(), m_headingFormat);
            worksheet_set_column(sheet, column, column, table.headings[column].width, nullptr);
        }
        worksheet_set_row(sheet, 0, 22, nullptr);
        worksheet_freeze_panes(sheet, 1, 1);
        worksheet_autofilter(sheet, 0, 0, rowCount, lastColumn);
        if (rowCount == 0)
            continue;
        worksheet_write_number(sheet, rowCount, lastColumn, 0, nullptr); // Gives the sheet its extent.
        m_tableSheets[std::format("xl/worksheets/sheet{}.xml", m_sheetCount)] = {table, first, rowCount};
    }
}

RowStyle Workbook::addRowStyle(std::optional<std::uint32_t> fill)
{
    lxw_format *plain = addFormat();
    lxw_format *percent = addFormat();
    format_set_num_format(percent, "General\"%\"");
    if (fill) {
        for (lxw_format *format : {plain, percent}) {
            format_set_bg_color(format, *fill);
            format_set_border(format, LXW_BORDER_THIN); // A fill hides the grid.
            format_set_border_color(format, 0xd0d4da);
        }
    }
    return {lxw_format_get_xf_index(plain), lxw_format_get_xf_index(percent)};
}

std::uint32_t Workbook::shareText(std::string_view text)
{
    const sst_element *shared = lxw_get_sst_index(m_workbook->sst, escapeSheetText(text).c_str(), LXW_FALSE);
    if (!shared)
        throw std::bad_alloc();
    return shared->index;
}

void Workbook::closeOutline()
{
    // The library prints numbers with printf, and a decimal comma would make the file invalid.
    platform::executeInCLocale([&] {
        errno = EIO;
        if (workbook_close(std::exchange(m_workbook, nullptr)) != LXW_NO_ERROR)
            throw makeWriteError(m_file, errno);
    });
}

void Workbook::fillSheet(PackageWriter &package, const std::string &part, std::string_view outline,
                         const TableSheet &sheet, const TaskContext &task)
{
    constexpr std::size_t rowsPerSlice = 256;
    constexpr std::string_view rowEnd = "</row>";
    const std::string_view throughHeader = outline.substr(0, outline.find(rowEnd) + rowEnd.size());
    const std::string_view afterRows = outline.substr(outline.rfind("</sheetData>"));
    package.addPart(part, (sheet.rowCount + rowsPerSlice - 1) / rowsPerSlice, [&](std::size_t slice, TextBuffer &xml) {
        const std::size_t first = slice * rowsPerSlice;
        const std::size_t last = std::min(first + rowsPerSlice, sheet.rowCount);
        task.report(Stage::Export, sheet.firstRow + first, sheet.table.rowCount);
        if (first == 0)
            xml.append(throughHeader);
        for (std::size_t index = first; index < last; ++index) {
            SheetRow row(xml, index + 2);
            sheet.table.writeRow(sheet.firstRow + index, row);
            xml.append(rowEnd);
        }
        if (last == sheet.rowCount)
            xml.append(afterRows);
    });
}

void Workbook::save(const TaskContext &task)
{
    task.throwIfCancelled();
    closeOutline();
    PackageWriter package(m_file);
    for (const PackagePart &part : readPackage(m_outline.getOpenablePath(), m_file)) {
        if (const auto table = m_tableSheets.find(part.name); table != m_tableSheets.end())
            fillSheet(package, part.name, part.xml, table->second, task);
        else
            package.addPart(part.name, 1, [&](std::size_t, TextBuffer &xml) { xml.append(part.xml); });
        task.throwIfCancelled();
    }
    package.commit();
}

std::optional<std::uint32_t> getFill(Status status)
{
    switch (status) {
    case Status::Origin:
        return 0xffb3a7;
    case Status::Inherited:
        return 0xffeb9c;
    case Status::Unpaired:
    case Status::NotCompared:
        return 0xe3e3e3;
    default:
        return {};
    }
}

} // namespace driftscope
