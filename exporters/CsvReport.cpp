// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/AtomicFile.h"
#include "base/Hash.h"
#include "base/OrderedParallelFor.h"
#include "base/Parallel.h"
#include "base/PythonText.h"
#include "base/TextBuffer.h"
#include "exporters/Escaping.h"
#include "exporters/ReportTable.h"
#include "exporters/Reports.h"

#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <ranges>

namespace driftscope {
namespace {

/// Most text cells are a few short words that the comparison or the program stores once. This keeps their fields by
/// address, so that each is escaped once and then copied with a constant size.
class FieldCache
{
public:
    /// @p text must not change while this object exists.
    void appendField(TextBuffer &out, std::string_view text)
    {
        Entry &entry = m_entries[mixHash(0, std::bit_cast<std::uintptr_t>(text.data())) % m_entries.size()];
        if (entry.text.data() == text.data() && entry.text.size() == text.size()) {
            char *end = out.prepare(entry.field.size());
            std::memcpy(end, entry.field.data(), entry.field.size());
            return out.setEnd(end + entry.fieldSize);
        }
        const std::size_t start = out.getText().size();
        appendCsvField(out, text);
        if (const std::string_view field = out.getText().substr(start); field.size() <= entry.field.size()) {
            entry.text = text;
            entry.fieldSize = field.copy(entry.field.data(), field.size());
        }
    }

private:
    struct Entry
    {
        std::string_view text;
        std::size_t fieldSize = 0;
        std::array<char, 40> field = {};
    };

    std::array<Entry, 256> m_entries;
};

/// Turns rows into lines. Any thread may use it.
class CsvFormatter
{
public:
    CsvFormatter(const Comparison &comparison, std::span<const AlignedValueId> rows)
        : m_comparison(comparison)
        , m_columns(getColumns(comparison))
    {
        m_repeated.resize(m_columns.size());
        parallelFor(m_columns.size(), [&](std::size_t index) {
            m_repeated[index] = getRepeatedTexts(comparison, m_columns[index], rows, [](std::string_view text) {
                std::string field;
                appendCsvField(field, text);
                return field;
            });
        });
    }

    std::string header() const
    {
        std::string line;
        for (const Column &column : m_columns)
            line.append(column.header) += ',';
        line.back() = '\n';
        return line;
    }

    void appendLines(TextBuffer &out, std::span<const AlignedValueId> rows) const
    {
        Cell cell;
        FieldCache fields;
        for (const AlignedValueId row : rows) {
            for (const auto &[column, repeatedFields] : std::views::zip(m_columns, m_repeated)) {
                if (column.textKey) {
                    out.append(repeatedFields[column.textKey(m_comparison, row)]);
                } else {
                    column.read(m_comparison, row, cell);
                    appendCell(out, cell, fields);
                }
                out.append(',');
            }
            out.prepare(0)[-1] = '\n';
        }
    }

private:
    static void appendCell(TextBuffer &out, const Cell &cell, FieldCache &fields)
    {
        if (cell.kind == Cell::Kind::Text)
            return cell.text.data() == cell.buffer.data() ? appendCsvField(out, cell.text)
                                                          : fields.appendField(out, cell.text);
        // A spreadsheet takes "-inf" for a formula. With msprobe's space it is text there and a number to scripts.
        if (cell.number == -std::numeric_limits<double>::infinity())
            out.append(' ');
        out.setEnd(cell.formatNumber(out.prepare(numberBufferBytes)));
    }

    const Comparison &m_comparison;
    std::vector<Column> m_columns;
    std::vector<std::vector<std::string>> m_repeated;
};

} // namespace

void writeCsv(const Comparison &comparison, const std::string &file, const TaskContext &task)
{
    writeCsv(comparison, getAllRows(comparison), file, task);
}

void writeCsv(const Comparison &comparison, std::span<const AlignedValueId> rows, const std::string &file,
              const TaskContext &task)
{
    constexpr std::size_t rowsPerSlice = 256; // Their text stays in the cache until it is written.
    AtomicFile output(file);
    const CsvFormatter formatter(comparison, rows);
    output.write(formatter.header());
    orderedParallelFor<TextBuffer>((rows.size() + rowsPerSlice - 1) / rowsPerSlice,
                                   [&](std::size_t slice, TextBuffer &lines) {
                                       const std::size_t first = slice * rowsPerSlice;
                                       task.report(Stage::Export, first, rows.size());
                                       lines.clear();
                                       formatter.appendLines(
                                           lines, rows.subspan(first, std::min(rowsPerSlice, rows.size() - first)));
                                   },
                                   [&](const TextBuffer &lines) { output.write(lines.getText()); });
    task.throwIfCancelled();
    output.commit();
}

} // namespace driftscope
