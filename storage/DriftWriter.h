// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/AtomicFile.h"
#include "base/TaskContext.h"
#include "model/Comparison.h"
#include "storage/schema/SavedReport.h"

#include <fstream>
#include <mutex>

struct sqlite3;

namespace driftscope {

/// Writes a .drift file one dump pair at a time. The file appears, whole, in commit(); without that nothing is left.
/// Methods throw Error or CancelledError.
class DriftWriter
{
public:
    explicit DriftWriter(std::string file);

    /// Thread-safe.
    void add(std::size_t dumpPairIndex, const Comparison &comparison, const TaskContext &task = {});
    void commit(const SavedReport &run);

private:
    void check(int status) const;
    void insert(const char *statement, std::size_t id, const std::string &blob);

    std::string m_file;
    AtomicFile m_output;
    std::ifstream m_scratch; ///< The bytes of the database, whose file has no name.
    std::unique_ptr<sqlite3, int (*)(sqlite3 *)> m_database;
    std::mutex m_mutex;
};

/// The bytes that stand for @p run in a file: equal for equal content.
std::string encodeSavedReport(const SavedReport &run);

} // namespace driftscope
