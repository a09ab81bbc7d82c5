// SPDX-License-Identifier: GPL-3.0-or-later

#include "storage/DriftWriter.h"

#include "storage/ColumnEncoder.h"

#include <filesystem>

#include <sqlite3.h>

namespace driftscope {
namespace {

template<typename T>
std::string encodeBlob(std::string_view name, const T &value, const TaskContext &task)
{
    saved::ColumnEncoder encoder(name, task);
    encoder.put(value);
    return encoder.toBlob();
}

} // namespace

DriftWriter::DriftWriter(std::string file)
    : m_file(std::move(file))
    , m_output(m_file)
    , m_database(nullptr, sqlite3_close)
{
    // SQLite opens files only by name. The name goes at once, so that even a kill leaves nothing behind. Nobody
    // else knows the file, so it needs no journal, and no locks, which cluster file systems may lack.
    AtomicFile scratch(m_file);
    const std::filesystem::path path = std::filesystem::absolute(scratch.getTemporaryPath());
    m_scratch.open(path, std::ios::binary);
    sqlite3 *database = nullptr;
    const int status = sqlite3_open_v2(path.c_str(), &database, SQLITE_OPEN_READWRITE, "unix-none");
    m_database.reset(database);
    check(status);
    const std::string schema = "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN;"
                               "CREATE TABLE run(id INTEGER PRIMARY KEY, data BLOB NOT NULL);"
                               "CREATE TABLE comparisons(pairing INTEGER PRIMARY KEY, data BLOB NOT NULL);"
                               "PRAGMA application_id = "
        + std::to_string(driftApplicationId) + "; PRAGMA user_version = " + std::to_string(driftFormatVersion);
    check(sqlite3_exec(database, schema.c_str(), nullptr, nullptr, nullptr));
}

void DriftWriter::check(int status) const
{
    if (status == SQLITE_OK || status == SQLITE_DONE)
        return;
    const int systemError = sqlite3_system_errno(m_database.get());
    if (status == SQLITE_FULL || (status == SQLITE_IOERR && systemError != 0))
        throw makeWriteError(m_file, status == SQLITE_FULL ? ENOSPC : systemError);
    throw Error(m_file, TranslatableMessage::tr("Cannot save the comparison: %1.").arg(sqlite3_errstr(status)));
}

void DriftWriter::insert(const char *statement, std::size_t id, const std::string &blob)
{
    const std::scoped_lock lock(m_mutex);
    sqlite3_stmt *prepared = nullptr;
    check(sqlite3_prepare_v2(m_database.get(), statement, -1, &prepared, nullptr));
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(prepared, sqlite3_finalize);
    check(sqlite3_bind_int64(prepared, 1, static_cast<sqlite3_int64>(id)));
    check(sqlite3_bind_blob64(prepared, 2, blob.data(), blob.size(), nullptr));
    check(sqlite3_step(prepared));
}

void DriftWriter::add(std::size_t dumpPairIndex, const Comparison &comparison, const TaskContext &task)
{
    insert("INSERT INTO comparisons VALUES (?, ?)", dumpPairIndex, encodeBlob("comparison", comparison, task));
}

void DriftWriter::commit(const SavedReport &run)
{
    insert("INSERT INTO run VALUES (?, ?)", 0, encodeSavedReport(run));
    check(sqlite3_exec(m_database.get(), "COMMIT", nullptr, nullptr, nullptr));
    m_database.reset();
    std::string piece(std::size_t(1) << 16, '\0');
    while (m_scratch.read(piece.data(), std::ssize(piece)).gcount() > 0)
        m_output.write(std::string_view(piece).substr(0, m_scratch.gcount()));
    if (!m_scratch.eof())
        throw makeWriteError(m_file, EIO);
    m_output.commit();
}

std::string encodeSavedReport(const SavedReport &run)
{
    return encodeBlob("run", run, {});
}

} // namespace driftscope
