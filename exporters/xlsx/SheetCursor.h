// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/overview/Overview.h"
#include "exporters/xlsx/Workbook.h"

#include <array>
#include <functional>
#include <string>
#include <string_view>

namespace driftscope {

/// Writes the Findings sheet from top to bottom. Text is always stored as a string, so it is never a formula.
class SheetCursor
{
public:
    /// Returns the address of the link's row in the table; empty if this workbook has none.
    using LinkResolver = std::function<std::string(const TreeLink &)>;

    SheetCursor(Workbook &workbook, LinkResolver resolveLink);

    static constexpr const char *sheetName = "Findings";

    Workbook &workbook() const { return m_workbook; }
    lxw_worksheet *sheet() const { return m_sheet; }
    std::uint32_t row() const { return m_row; }
    void advance(std::uint32_t rowCount = 1) { m_row += rowCount; }
    lxw_format *boldFormat() const { return m_bold; }
    /// Left-aligned, and filled if @p status needs attention.
    lxw_format *getStatusFormat(Status status) const { return m_statusFormats[static_cast<std::size_t>(status)]; }

    void writeText(std::size_t column, std::string_view text, lxw_format *format = nullptr);
    /// Writes nothing for NaN, and text for an infinity.
    void writeNumber(std::size_t column, double number, lxw_format *format);
    /// Makes the cell a link if the table has the row. Write its content afterwards. Returns whether it did.
    bool writeLink(std::size_t column, const TreeLink &link);
    /// Leaves a row empty, and writes a row of headings.
    void addHeadings(const std::vector<TranslatableMessage> &headings);
    void addLine(const TranslatableMessage &label, std::string_view text);
    /// @p label in the first column, as a link if possible.
    void writeLinkedLabel(const TranslatableMessage &label, const TreeLink &link);

private:
    Workbook &m_workbook;
    LinkResolver m_resolveLink;
    lxw_worksheet *m_sheet;
    lxw_format *m_bold;
    lxw_format *m_link;
    std::array<lxw_format *, statusCount> m_statusFormats = {};
    std::uint32_t m_row = 0;
};

/// The verdict, the outcomes and the coverage.
void addOverviewSummary(SheetCursor &cursor, const Overview &overview);
/// The generated tokens, and each figure as a table. Charts are also drawn.
void addOverviewFigures(SheetCursor &cursor, const Overview &overview);

} // namespace driftscope
