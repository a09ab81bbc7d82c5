// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Diagnostic.h"
#include "base/Platform.h"

namespace driftscope {

/// A file that appears whole or not at all. Until commit(), an earlier file of that name is untouched, and destroying
/// the object leaves nothing behind. Methods throw Error, naming the file and the system's cause.
class AtomicFile
{
public:
    explicit AtomicFile(std::string file);
    ~AtomicFile();
    AtomicFile(const AtomicFile &) = delete;
    AtomicFile &operator=(const AtomicFile &) = delete;

    /// Unbuffered: pass large pieces.
    void write(std::string_view bytes);
    /// A path that a library can pass to fopen(). Close it there before commit().
    std::string getOpenablePath() const;
    /// An empty hidden file, for a library that needs a real name. A kill can leave it behind.
    const std::string &getTemporaryPath();
    void commit();

private:
    void check(const platform::Result<void> &result) const;

    std::string m_file;
    std::string m_destination; ///< With symbolic links followed.
    std::string m_temporaryPath; ///< Empty while the file has no name, so that even a kill leaves nothing.
    platform::File m_handle;
    std::uint64_t m_writtenBytes = 0;
    std::uint64_t m_reservedBytes = 0;
};

void writeFileAtomically(const std::string &file, std::string_view content);

/// A name that nothing else has, in the directory of @p file.
std::string makeHiddenSiblingPath(const std::string &file);

/// Creates a file without replacing any, even if other processes use the same name at once: @p write writes it
/// atomically to a hidden path, and it then gets @p preferredPath or the first free name of "name-2.ext", "name-3.ext"
/// and so on. Returns its path. Throws Error.
std::string writeNewFile(const std::string &preferredPath, const std::function<void(const std::string &path)> &write);

/// The failure of writing @p file, with the system's words for the errno value @p error.
Error makeWriteError(const std::string &file, int error);

} // namespace driftscope
