// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/ReportTable.h"
#include "exporters/Reports.h"
#include "exporters/xlsx/FindingsSheet.h"

#include <algorithm>

namespace driftscope {
namespace {

/// A column whose repeated long texts, such as stacks, are stored once in the workbook.
struct SheetColumn
{
    Column column;
    std::vector<std::string> texts; ///< By key.
    std::vector<std::optional<std::uint32_t>> sharedIndices; ///< By key.
};

SheetColumn prepareColumn(Workbook &workbook, const Comparison &comparison, const Column &column,
                          std::span<const AlignedValueId> rows)
{
    // Shared strings are written in one piece that cannot be cancelled, so their size is bounded.
    constexpr std::size_t maxSharedBytes = 4 << 20;
    constexpr std::size_t maxSharedTexts = 10'000;
    const auto copy = [](std::string_view text) { return std::string(text); };
    SheetColumn prepared = {column, getRepeatedTexts(comparison, column, rows, copy), {}};
    std::size_t bytes = 0;
    std::size_t count = 0;
    for (const std::string &text : prepared.texts) {
        const bool isShared = !text.empty() && (bytes += text.size()) <= maxSharedBytes && ++count <= maxSharedTexts;
        prepared.sharedIndices.push_back(isShared ? std::optional(workbook.shareText(text)) : std::nullopt);
    }
    return prepared;
}

/// Wide enough for the heading with its filter button, and for the texts of a sample of rows.
double getWidth(const Comparison &comparison, const Column &column, std::span<const AlignedValueId> rows)
{
    constexpr std::size_t sampleSize = 200;
    constexpr std::size_t numberWidth = 13;
    const std::size_t widest = column.textKey ? 40 : 60;
    std::size_t width = column.header.size() + 4;
    Cell cell;
    for (std::size_t index = 0; index < rows.size(); index += rows.size() / sampleSize + 1) {
        column.read(comparison, rows[index], cell);
        width = std::max(width, cell.kind == Cell::Kind::Text ? cell.text.size() + 1 : numberWidth);
    }
    return static_cast<double>(std::min(width, widest));
}

void writeComparisonWorkbook(const Comparison &comparison, std::span<const AlignedValueId> rows, const RunContext *run,
                             const std::string &file, const TaskContext &task, std::size_t rowsPerSheet)
{
    Workbook workbook(file);
    SheetTable table = {"Comparison", {}, rows.size(), rowsPerSheet, {}};
    std::vector<SheetColumn> columns;
    for (const Column &column : getColumns(comparison)) {
        task.throwIfCancelled();
        columns.push_back(prepareColumn(workbook, comparison, column, rows));
        table.headings.push_back({std::string(column.header), getWidth(comparison, column, rows)});
    }
    table.writeRow = [&](std::size_t index, SheetRow &out) {
        thread_local Cell cell;
        const AlignedValueId row = rows[index];
        out.setStyle(workbook.getStyle(comparison.evaluation->rows[row].status));
        for (const auto &[column, texts, sharedIndices] : columns) {
            if (!column.textKey) {
                column.read(comparison, row, cell);
                out.add(cell);
            } else if (const std::uint32_t key = column.textKey(comparison, row); sharedIndices[key]) {
                out.addSharedText(*sharedIndices[key]);
            } else {
                out.addText(texts[key]);
            }
        }
    };
    workbook.addTable(table);
    addFindingsSheet(workbook, comparison, table, rows, run);
    workbook.save(task);
}

} // namespace

void writeXlsx(const Comparison &comparison, const std::string &file, const TaskContext &task)
{
    writeXlsx(comparison, getAllRows(comparison), file, task);
}

void writeXlsx(const Comparison &comparison, std::span<const AlignedValueId> rows, const std::string &file,
               const TaskContext &task, std::size_t rowsPerSheet)
{
    writeComparisonWorkbook(comparison, rows, nullptr, file, task, rowsPerSheet);
}

void writeXlsx(const Comparison &comparison, const RunContext &run, const std::string &file, const TaskContext &task)
{
    writeComparisonWorkbook(comparison, getAllRows(comparison), &run, file, task, maxSheetRows);
}

} // namespace driftscope
