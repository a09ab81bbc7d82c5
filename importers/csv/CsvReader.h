// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "importers/tensors/FileBytes.h"

#include <memory>
#include <optional>
#include <string_view>

namespace driftscope {

/// Streams the rows of a UTF-8 CSV file, as a program wrote it or as a spreadsheet saved it: with a byte-order mark,
/// any line ending, commas, semicolons or tabs, empty rows, and title rows above the header. Methods throw Error.
class CsvReader
{
public:
    /// The header is the first row that has the column @p keyColumn. If that is empty, the file has no header.
    CsvReader(FileBytes file, std::string_view keyColumn, TaskContext task = {});
    ~CsvReader();

    const std::vector<std::string> &header() const { return m_header; }
    /// The first of @p names that the header has. Letter case, spaces and underscores do not matter.
    std::optional<std::size_t> findColumn(std::initializer_list<std::string_view> names) const;
    std::size_t requireColumn(std::initializer_list<std::string_view> names) const;

    /// Moves to the next row that holds anything and is not the header again. Returns false at the end.
    bool next();
    /// Fewer cells than the header has mean that the row was cut short.
    std::size_t cellCount() const;
    /// Valid UTF-8 without the spaces around it, until next(). Empty for a cell that the row lacks.
    std::string_view text(std::size_t column) const;
    /// Reads nan, inf, true and false too. Unset for an empty cell, "null", "None" and "N/A".
    std::optional<double> number(std::size_t column) const;
    /// Throws, naming the file and the current row.
    [[noreturn]] void fail(TranslatableMessage cause) const;

private:
    class Parser;

    std::string_view cell(std::size_t column) const;
    bool findHeader(char separator, std::string_view keyColumn);

    FileBytes m_file;
    TaskContext m_task;
    std::unique_ptr<Parser> m_parser;
    std::vector<std::string> m_header;
    std::vector<std::string> m_foldedHeader;
    char m_separator = ',';
};

/// False too for a file that cannot be read.
bool isCsvWithColumn(const std::string &path, std::string_view column);

/// "(2,3)", "[2, 3]" and "2x3" alike. A spreadsheet reads "(4)" as an accountant would, so signs mean nothing.
std::vector<std::int64_t> parseDimensions(std::string_view text);

} // namespace driftscope
