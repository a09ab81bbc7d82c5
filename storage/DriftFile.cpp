// SPDX-License-Identifier: GPL-3.0-or-later

#include "storage/DriftFile.h"

#include "base/InputFile.h"
#include "storage/ColumnDecoder.h"
#include "storage/Validation.h"
#include "storage/Version1Fields.h"

#include <filesystem>

#include <sqlite3.h>

namespace driftscope {
namespace {

TranslatableMessage notADriftFile()
{
    return TranslatableMessage::tr("This is not a comparison saved by Driftscope.");
}

template<typename T>
void decodeBlob(saved::DecodedBlob &blob, T &value)
{
    std::string_view rest = blob.bytes;
    saved::ColumnDecoder(blob, rest).take(value);
}

void translateCorruptDataErrors(const std::string &path, const std::function<void()> &read)
{
    try {
        read();
    } catch (const saved::CorruptDataError &) {
        throw Error(path,
                    TranslatableMessage::tr("This saved comparison is corrupt or truncated. Copy or create it again."));
    } catch (const saved::UnknownEnumeratorError &) {
        throw Error(path,
                    TranslatableMessage::tr("This comparison was saved by a newer Driftscope. Update to open it."));
    }
}

} // namespace

bool isDriftFile(const std::string &path)
{
    std::error_code error;
    return path.ends_with(".drift") && !std::filesystem::is_directory(path, error);
}

DriftFile::DriftFile(std::string path, const TaskContext &task)
    : m_path(std::move(path))
    , m_database(nullptr, sqlite3_close)
{
    const InputFile readable(m_path); // Refuses what is not a readable file, with a better reason than SQLite's.
    // A .drift file is replaced and never changed, so it needs no locks, which cluster file systems may lack.
    sqlite3 *database = nullptr;
    const int status
        = sqlite3_open_v2(std::filesystem::absolute(m_path).c_str(), &database, SQLITE_OPEN_READONLY, "unix-none");
    m_database.reset(database);
    if (status != SQLITE_OK)
        throw Error(m_path, TranslatableMessage::tr("Cannot read the file: %1.").arg(sqlite3_errstr(status)));
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr);

    translateCorruptDataErrors(m_path, [&] {
        if (query("PRAGMA application_id") != std::to_string(driftApplicationId))
            throw Error(m_path, notADriftFile());
        const long long version = std::stoll(query("PRAGMA user_version"));
        if (version > driftFormatVersion) {
            throw Error(m_path,
                        TranslatableMessage::tr(
                            "This comparison was saved by a newer Driftscope, in format version %1. This one "
                            "reads up to version %2.")
                            .arg(version)
                            .arg(driftFormatVersion));
        }
        saved::require(version >= 1);
        m_formatVersion = static_cast<int>(version);
        saved::DecodedBlob blob(query("SELECT data FROM run WHERE id = ?"), task);
        decodeBlob(blob, m_run);
        saved::validate(m_run);
    });
}

std::string DriftFile::query(const char *statement, std::size_t id) const
{
    const std::scoped_lock lock(m_mutex);
    sqlite3_stmt *prepared = nullptr;
    int status = sqlite3_prepare_v2(m_database.get(), statement, -1, &prepared, nullptr);
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)> owner(prepared, sqlite3_finalize);
    if (status == SQLITE_OK) {
        sqlite3_bind_int64(prepared, 1, static_cast<sqlite3_int64>(id));
        status = sqlite3_step(prepared);
    }
    if (status == SQLITE_NOTADB)
        throw Error(m_path, notADriftFile());
    saved::require(status == SQLITE_ROW);
    const auto *bytes = static_cast<const char *>(sqlite3_column_blob(prepared, 0));
    saved::require(bytes != nullptr);
    return {bytes, static_cast<std::size_t>(sqlite3_column_bytes(prepared, 0))};
}

ComparisonPtr DriftFile::load(std::size_t dumpPairIndex, const TaskContext &task) const
{
    const DumpPairSummary &summary = m_run.result.dumpPairs[dumpPairIndex];
    if (summary.isUnreadable)
        throw Error(summary.diagnostics.front().file, summary.diagnostics.front().message);
    auto comparison = std::make_shared<Comparison>();
    translateCorruptDataErrors(m_path, [&] {
        saved::DecodedBlob blob(query("SELECT data FROM comparisons WHERE pairing = ?", dumpPairIndex), task);
        decodeBlob(blob, *comparison);
        if (m_formatVersion == 1)
            saved::decodeVersion1Fields(blob, *comparison);
        saved::validate(*comparison, m_run, dumpPairIndex);
    });
    return comparison;
}

} // namespace driftscope
