// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/AtomicFile.h"
#include "base/TaskContext.h"
#include "exporters/xlsx/SheetXml.h"

#include <map>

struct lxw_chart;
struct lxw_format;
struct lxw_workbook;
struct lxw_worksheet;

namespace driftscope {

class PackageWriter;

/// A table with a frozen, filtered header and a frozen first column.
struct SheetTable
{
    struct Heading
    {
        std::string text;
        double width = 0; ///< In characters.
    };

    std::string name;
    std::vector<Heading> headings;
    std::size_t rowCount = 0;
    std::size_t rowsPerSheet = 0; ///< Further rows continue on "<name> 2" and so on.
    /// Called from any thread while the workbook is saved.
    std::function<void(std::size_t index, SheetRow &)> writeRow;

    std::string getSheetName(std::size_t index) const;
    /// A link to a row: "internal:'Comparison 2'!A7".
    std::string linkTo(std::size_t index) const;
};

/// An xlsx file. libxlsxwriter writes all of it but the rows of tables, which save() inserts into its output: for
/// 64,184 rows of 38 columns, the library takes 3.0 s of CPU time (with or without constant_memory) against 0.35 s
/// here, and it uses one core and cannot be cancelled. Methods throw Error or CancelledError.
class Workbook
{
public:
    explicit Workbook(const std::string &file);
    ~Workbook();
    Workbook(const Workbook &) = delete;
    Workbook &operator=(const Workbook &) = delete;

    /// For small sheets, written with libxlsxwriter's own functions.
    lxw_worksheet *addSheet(const std::string &name);
    lxw_format *addFormat();
    lxw_chart *addLineChart();
    lxw_format *headingFormat() const { return m_headingFormat; }

    void addTable(const SheetTable &table);
    RowStyle getStyle(Status status) const { return m_styles[static_cast<std::size_t>(status)]; }
    /// For SheetRow::addSharedText().
    std::uint32_t shareText(std::string_view text);

    void save(const TaskContext &task);

private:
    struct TableSheet
    {
        SheetTable table;
        std::size_t firstRow = 0;
        std::size_t rowCount = 0;
    };

    RowStyle addRowStyle(std::optional<std::uint32_t> fill);
    void closeOutline();
    static void fillSheet(PackageWriter &package, const std::string &part, std::string_view outline,
                          const TableSheet &sheet, const TaskContext &task);

    std::string m_file;
    AtomicFile m_outline; ///< The workbook without the rows of its tables. Never committed.
    lxw_workbook *m_workbook = nullptr;
    lxw_format *m_headingFormat = nullptr;
    std::array<RowStyle, statusCount> m_styles;
    std::size_t m_sheetCount = 0;
    std::map<std::string, TableSheet> m_tableSheets; ///< By their part's name in the archive.
};

/// The colour, as 0xRRGGBB, of a row or verdict that needs attention.
std::optional<std::uint32_t> getFill(Status status);

} // namespace driftscope
