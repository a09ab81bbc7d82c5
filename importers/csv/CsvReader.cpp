// SPDX-License-Identifier: GPL-3.0-or-later

#include "importers/csv/CsvReader.h"

#include <QByteArrayView>

#include <csv.h>

#include <algorithm>
#include <charconv>

namespace driftscope {
namespace {

constexpr std::size_t csvChunkBytes = std::size_t(64) << 10;
constexpr std::size_t csvRowLimit = std::size_t(16) << 20;
constexpr int csvTitleRowLimit = 20;

std::string foldedCell(std::string_view text)
{
    std::string folded;
    for (const char letter : text) {
        if (letter != ' ' && letter != '_')
            folded += letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return folded;
}

[[gnu::always_inline]] inline std::optional<double> wholeCellAsNumber(std::string_view text)
{
    double number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

} // namespace

/// Turns libcsv's callbacks into rows that are pulled, one chunk of the file at a time.
class CsvReader::Parser
{
public:
    Parser(const FileBytes &file, char separator, const TaskContext &task)
        : m_file(file)
        , m_task(task)
        , m_offset(file.readUpTo(0, 3) == "\xEF\xBB\xBF" ? 3 : 0)
    {
        csv_init(&m_state, CSV_REPALL_NL);
        csv_set_delim(&m_state, static_cast<unsigned char>(separator));
        csv_set_blk_size(&m_state, csvChunkBytes);
    }
    ~Parser() { csv_free(&m_state); }
    Parser(const Parser &) = delete;
    Parser &operator=(const Parser &) = delete;

    bool next()
    {
        while (m_nextRow == m_rows.size()) {
            if (m_isFinished)
                return false;
            parseChunk();
        }
        m_row = m_rows[m_nextRow++];
        return true;
    }

    std::size_t cellCount() const { return m_row.cellCount; }
    std::size_t rowNumber() const { return m_row.number; }

    std::string_view cell(std::size_t column) const
    {
        const std::size_t index = m_row.firstCell + column;
        return {m_text.data() + m_cellStarts[index], m_cellStarts[index + 1] - m_cellStarts[index]};
    }

private:
    struct Row
    {
        std::size_t firstCell = 0;
        std::size_t cellCount = 0;
        std::size_t number = 0; ///< As a spreadsheet counts them.
    };

    void parseChunk()
    {
        m_task.throwIfCancelled();
        keepOnlyOpenRow();
        if (m_offset - m_lastRowOffset > csvRowLimit) {
            m_file.fail(
                TranslatableMessage::tr("Row %1 is longer than the limit of %2 MiB. A quotation mark may be missing.")
                    .arg(m_rowCount + 1)
                    .arg(csvRowLimit >> 20));
        }
        const std::string chunk = m_file.readUpTo(m_offset, csvChunkBytes);
        m_offset += chunk.size();
        m_isFinished = chunk.empty();
        if (m_isFinished)
            csv_fini(&m_state, addCell, endRow, this);
        else if (csv_parse(&m_state, chunk.data(), chunk.size(), addCell, endRow, this) != chunk.size())
            throw std::bad_alloc(); // Outside its strict mode, libcsv has no other reason to stop.
    }

    void keepOnlyOpenRow()
    {
        const std::size_t dropped = m_cellStarts[m_openCell];
        m_text.erase(0, dropped);
        m_cellStarts.erase(m_cellStarts.begin(), m_cellStarts.begin() + static_cast<std::ptrdiff_t>(m_openCell));
        for (std::size_t &start : m_cellStarts)
            start -= dropped;
        m_rows.clear();
        m_row = {};
        m_openCell = m_nextRow = 0;
    }

    static void addCell(void *text, std::size_t length, void *parser)
    {
        Parser &self = *static_cast<Parser *>(parser);
        std::string_view cell(static_cast<const char *>(text), length);
        while (cell.starts_with(' '))
            cell.remove_prefix(1);
        while (cell.ends_with(' '))
            cell.remove_suffix(1);
        self.m_text += cell;
        self.m_cellStarts.push_back(self.m_text.size());
    }

    static void endRow(int ending, void *parser)
    {
        Parser &self = *static_cast<Parser *>(parser);
        const std::size_t cellCount = self.m_cellStarts.size() - 1 - self.m_openCell;
        const bool followsReturn = std::exchange(self.m_lastEnding, ending) == '\r';
        self.m_rowCount += followsReturn && ending == '\n' && cellCount == 0 ? 0 : 1;
        if (self.m_text.size() > self.m_cellStarts[self.m_openCell])
            self.m_rows.push_back({self.m_openCell, cellCount, self.m_rowCount});
        self.m_openCell += cellCount;
        self.m_lastRowOffset = self.m_offset;
    }

    const FileBytes &m_file;
    const TaskContext &m_task;
    csv_parser m_state = {};
    std::uint64_t m_offset;
    std::uint64_t m_lastRowOffset = 0;
    std::string m_text;
    std::vector<std::size_t> m_cellStarts = {0};
    std::vector<Row> m_rows;
    Row m_row;
    std::size_t m_nextRow = 0;
    std::size_t m_openCell = 0; ///< The first cell of the row that is not finished yet.
    std::size_t m_rowCount = 0;
    int m_lastEnding = 0;
    bool m_isFinished = false;
};

CsvReader::CsvReader(FileBytes file, std::string_view keyColumn, TaskContext task)
    : m_file(std::move(file))
    , m_task(std::move(task))
{
    const std::string start = m_file.readUpTo(0, 256);
    if (start.contains('\0'))
        m_file.fail(TranslatableMessage::tr("The file is not UTF-8 text. Save it as \"CSV UTF-8\"."));
    if (keyColumn.empty()) {
        const std::size_t separator = start.find_first_of(",;\t");
        m_separator = separator == std::string::npos ? ',' : start[separator];
        m_parser = std::make_unique<Parser>(m_file, m_separator, m_task);
    } else if (!findHeader(',', keyColumn) && !findHeader(';', keyColumn) && !findHeader('\t', keyColumn)) {
        m_file.fail(TranslatableMessage::tr("The file has no header with the column \"%1\".").arg(keyColumn));
    }
}

CsvReader::~CsvReader() = default;

bool CsvReader::findHeader(char separator, std::string_view keyColumn)
{
    m_separator = separator;
    m_parser = std::make_unique<Parser>(m_file, separator, m_task);
    const std::string key = foldedCell(keyColumn);
    for (int row = 0; row <= csvTitleRowLimit && m_parser->next(); ++row) {
        bool hasKey = false;
        for (std::size_t column = 0; column < cellCount(); ++column)
            hasKey = hasKey || foldedCell(cell(column)) == key;
        if (!hasKey)
            continue;
        for (std::size_t column = 0; column < cellCount(); ++column)
            m_header.emplace_back(text(column));
        while (m_header.back().empty())
            m_header.pop_back();
        std::ranges::transform(m_header, std::back_inserter(m_foldedHeader), foldedCell);
        return true;
    }
    return false;
}

std::optional<std::size_t> CsvReader::findColumn(std::initializer_list<std::string_view> names) const
{
    for (const std::string_view name : names) {
        if (const auto found = std::ranges::find(m_foldedHeader, foldedCell(name)); found != m_foldedHeader.end())
            return found - m_foldedHeader.begin();
    }
    return {};
}

std::size_t CsvReader::requireColumn(std::initializer_list<std::string_view> names) const
{
    const std::optional<std::size_t> column = findColumn(names);
    if (!column)
        m_file.fail(TranslatableMessage::tr("The file has no header with the column \"%1\".").arg(*names.begin()));
    return *column;
}

bool CsvReader::next()
{
    while (m_parser->next()) {
        std::size_t same = 0;
        while (same < m_header.size() && cell(same) == m_header[same])
            ++same;
        if (m_header.empty() || same < m_header.size())
            return true;
    }
    return false;
}

std::size_t CsvReader::cellCount() const
{
    return m_parser->cellCount();
}

std::string_view CsvReader::cell(std::size_t column) const
{
    return column < cellCount() ? m_parser->cell(column) : std::string_view();
}

std::string_view CsvReader::text(std::size_t column) const
{
    const std::string_view bytes = cell(column);
    if (!QByteArrayView(bytes.data(), std::ssize(bytes)).isValidUtf8())
        fail(TranslatableMessage::tr("The file is not UTF-8 text. Save it as \"CSV UTF-8\"."));
    return bytes;
}

std::optional<double> CsvReader::number(std::size_t column) const
{
    if (const std::optional<double> plain = wholeCellAsNumber(cell(column)))
        return plain;
    std::string word = foldedCell(cell(column));
    if (word.empty() || word == "null" || word == "none" || word == "n/a")
        return {};
    if (word == "true" || word == "false")
        return word == "true" ? 1 : 0;
    // Spreadsheets separate cells by semicolons exactly where the comma is the decimal mark.
    if (m_separator == ';')
        std::replace(word.begin(), word.end(), ',', '.');
    const std::optional<double> number
        = wholeCellAsNumber(std::string_view(word).substr(word.starts_with('+') ? 1 : 0));
    if (!number)
        fail(TranslatableMessage::tr("\"%1\" is not a number. Expected a decimal number, such as -1234.5.")
                 .arg(text(column)));
    return number;
}

void CsvReader::fail(TranslatableMessage cause) const
{
    m_file.fail(TranslatableMessage::tr("Row %1: %2").arg(m_parser->rowNumber()).arg(std::move(cause)));
}

bool isCsvWithColumn(const std::string &path, std::string_view column)
{
    try {
        return foldedCell(path).ends_with(".csv") && !CsvReader(FileBytes(path), column).header().empty();
    } catch (const Error &) {
        return false;
    }
}

std::vector<std::int64_t> parseDimensions(std::string_view text)
{
    std::vector<std::int64_t> dimensions;
    for (std::size_t index = 0; (index = text.find_first_of("0123456789", index)) != std::string_view::npos;)
        index = std::from_chars(text.data() + index, text.end(), dimensions.emplace_back()).ptr - text.data();
    return dimensions;
}

} // namespace driftscope
