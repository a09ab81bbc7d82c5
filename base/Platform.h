// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

// Every call to the operating system that the C++ library and Qt do not cover. base/Platform.cpp implements it for
// Linux.

#include <chrono>
#include <cstdint>
#include <expected>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <thread>

namespace driftscope::platform {

template<typename T>
using Result = std::expected<T, std::error_code>;

struct FileMetadata
{
    bool isRegularFile = false;
    std::int64_t size = 0;
    std::int64_t modificationSeconds = 0;
    std::int64_t modificationNanoseconds = 0;
    std::int64_t mode = 0;
};

/// Owns a file descriptor.
class File
{
public:
    /// Does not block on a named pipe.
    static Result<File> openForReading(const std::string &path);
    /// Fails with std::errc::file_exists if @p path exists.
    static Result<File> createExclusively(const std::string &path);
    /// A file without a name in @p directory, which the system deletes even if the process is killed. Fails where the
    /// file system has no such files, or where getDescriptorPath() does not resolve.
    static Result<File> createUnnamed(const std::string &directory);

    File() = default;
    ~File();
    File(File &&other) noexcept;
    File &operator=(File &&other) noexcept;

    Result<FileMetadata> getMetadata() const;
    /// Thread-safe. Reads fewer than @p count bytes only at the end of the file.
    Result<std::size_t> readAt(std::uint64_t offset, char *destination, std::size_t count) const;
    Result<void> write(std::string_view bytes) const;
    /// Allocates the first @p size bytes on the disk, which makes writing them faster. The file's size stays. Does
    /// nothing where the file system cannot.
    void reserveSpace(std::uint64_t size) const;
    /// Sets the size, and frees the space that is reserved beyond it.
    Result<void> truncate(std::uint64_t size) const;
    /// A network file system may report a failed write only here.
    Result<void> close();

    /// For a file from createUnnamed(): a path by which this process can open it again.
    std::string getDescriptorPath() const;
    /// Gives a file from createUnnamed() the name @p path, which must not exist.
    Result<void> linkTo(const std::string &path) const;

private:
    explicit File(int descriptor);
    static Result<File> open(const std::string &path, int flags);

    int m_descriptor = -1;
};

/// Follows symbolic links.
Result<FileMetadata> getFileMetadata(const std::string &path);
/// Succeeds if this process may create files in @p directory.
Result<void> checkDirectoryWritable(const std::string &directory);
/// Renames @p from to @p to, or fails with std::errc::file_exists. Of several processes, exactly one gets the name.
Result<void> renameExclusively(const std::string &from, const std::string &to);

/// Tunes the allocator for large tables that many threads fill, and makes a file size limit fail a write like a full
/// disk. Call it first in main().
void initializeProcess();
std::uint64_t getPhysicalMemoryBytes();
bool isStandardErrorTerminal();
/// Runs @p function with the "C" locale on the calling thread.
void executeInCLocale(const std::function<void()> &function);

// The termination signals are SIGINT, SIGTERM and SIGHUP, without those that the parent process ignores, as nohup does.

/// From now on only waitForTerminationSignal() receives them, in this thread and in those that it starts.
void blockTerminationSignals();
/// The signal's number; 0 after interruptSignalWait(); nothing after @p timeout.
std::optional<int> waitForTerminationSignal(std::chrono::milliseconds timeout);
void interruptSignalWait(std::jthread &waitingThread);
/// Whether @p signalNumber is what Ctrl-C sends.
bool isKeyboardInterrupt(int signalNumber);
[[noreturn]] void terminateBySignal(int signalNumber);

} // namespace driftscope::platform
