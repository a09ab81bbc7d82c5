// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TextBuffer.h"
#include "exporters/columns/Columns.h"

namespace driftscope {

/// What a worksheet cell can hold of @p text: valid UTF-8 without control characters, and cut to 32,767 characters.
std::string escapeSheetText(std::string_view text);

/// The workbook's indices of the formats that the cells of one row use.
struct RowStyle
{
    int plain = 0;
    int percent = 0;
};

/// Appends the cells of one worksheet row, from left to right, as SpreadsheetML.
class SheetRow
{
public:
    /// Opens the row @p number, which counts from 1.
    SheetRow(TextBuffer &xml, std::size_t number);

    void setStyle(RowStyle style) { m_style = style; }
    /// Finite numbers stay numbers. Text is never a formula.
    void add(const Cell &cell);
    void addText(std::string_view text);
    /// Refers to the workbook's table of shared strings.
    void addSharedText(std::uint32_t index);

private:
    void openCell(int style);

    TextBuffer &m_xml;
    RowStyle m_style;
};

} // namespace driftscope
