// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "model/Comparison.h"
#include "storage/schema/SavedReport.h"

#include <mutex>

struct sqlite3;

namespace driftscope {

/// Whether @p path names a saved comparison and not a dump.
bool isDriftFile(const std::string &path);

/// An open .drift file. Thread-safe. A newer or damaged file is refused with a Error.
class DriftFile
{
public:
    /// Reads only the run's summary.
    explicit DriftFile(std::string path, const TaskContext &task = {});

    const SavedReport &run() const { return m_run; }
    /// For a dump pair that could not be compared, throws the Error that it met then.
    ComparisonPtr load(std::size_t dumpPairIndex, const TaskContext &task = {}) const;

private:
    /// The first cell of the result of @p statement, whose parameter, if it has one, is @p id.
    std::string query(const char *statement, std::size_t id = 0) const;

    std::string m_path;
    std::unique_ptr<sqlite3, int (*)(sqlite3 *)> m_database;
    mutable std::mutex m_mutex;
    int m_formatVersion = 0;
    SavedReport m_run;
};

} // namespace driftscope
