// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/Platform.h"

#include <QScopeGuard>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <utility>

#include <fcntl.h>
#include <libintl.h>
#include <malloc.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

namespace driftscope::platform {
namespace {

constexpr int wakeUpSignal = SIGURG; // Ignored by default, so no other process sends it.

std::unexpected<std::error_code> getLastError()
{
    return std::unexpected(std::error_code(errno, std::generic_category()));
}

Result<void> checkStatus(int status)
{
    return status == 0 ? Result<void>() : getLastError();
}

FileMetadata toMetadata(const struct stat &status)
{
    return {S_ISREG(status.st_mode), status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec, status.st_mode};
}

sigset_t getWatchedSignals()
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, wakeUpSignal);
    for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
        struct sigaction action = {};
        sigaction(number, nullptr, &action);
        if (action.sa_handler != SIG_IGN)
            sigaddset(&set, number);
    }
    return set;
}

} // namespace

File::File(int descriptor)
    : m_descriptor(descriptor)
{
}

File::File(File &&other) noexcept
    : m_descriptor(std::exchange(other.m_descriptor, -1))
{
}

File &File::operator=(File &&other) noexcept
{
    std::swap(m_descriptor, other.m_descriptor);
    return *this;
}

File::~File()
{
    if (m_descriptor >= 0)
        ::close(m_descriptor);
}

Result<File> File::open(const std::string &path, int flags)
{
    constexpr mode_t modeBeforeUmask = 0666;
    const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, modeBeforeUmask);
    if (descriptor < 0)
        return getLastError();
    return File(descriptor);
}

Result<File> File::openForReading(const std::string &path)
{
    return open(path, O_RDONLY | O_NONBLOCK);
}

Result<File> File::createExclusively(const std::string &path)
{
    return open(path, O_CREAT | O_EXCL | O_WRONLY);
}

Result<File> File::createUnnamed(const std::string &directory)
{
    Result<File> file = open(directory, O_TMPFILE | O_WRONLY);
    if (file && ::access(file->getDescriptorPath().c_str(), F_OK) != 0)
        return getLastError(); // /proc is not mounted, so the file could never get a name.
    return file;
}

Result<FileMetadata> File::getMetadata() const
{
    struct stat status = {};
    return checkStatus(::fstat(m_descriptor, &status)).transform([&] { return toMetadata(status); });
}

Result<std::size_t> File::readAt(std::uint64_t offset, char *destination, std::size_t count) const
{
    std::size_t totalCount = 0;
    while (totalCount < count) {
        const ssize_t readCount = ::pread(m_descriptor, destination + totalCount, count - totalCount,
                                          static_cast<off_t>(offset + totalCount));
        if (readCount == 0)
            break;
        if (readCount > 0)
            totalCount += static_cast<std::size_t>(readCount);
        else if (errno != EINTR)
            return getLastError();
    }
    return totalCount;
}

Result<void> File::write(std::string_view bytes) const
{
    while (!bytes.empty()) {
        const ssize_t writtenCount = ::write(m_descriptor, bytes.data(), bytes.size());
        if (writtenCount >= 0)
            bytes.remove_prefix(static_cast<std::size_t>(writtenCount));
        else if (errno != EINTR)
            return getLastError();
    }
    return {};
}

void File::reserveSpace(std::uint64_t size) const
{
    // A lack of space is reported by the write that needs it.
    static_cast<void>(::fallocate(m_descriptor, FALLOC_FL_KEEP_SIZE, 0, static_cast<off_t>(size)));
}

Result<void> File::truncate(std::uint64_t size) const
{
    return checkStatus(::ftruncate(m_descriptor, static_cast<off_t>(size)));
}

Result<void> File::close()
{
    return checkStatus(::close(std::exchange(m_descriptor, -1)));
}

std::string File::getDescriptorPath() const
{
    return "/proc/self/fd/" + std::to_string(m_descriptor);
}

Result<void> File::linkTo(const std::string &path) const
{
    const std::string source = getDescriptorPath();
    return checkStatus(::linkat(AT_FDCWD, source.c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW));
}

Result<FileMetadata> getFileMetadata(const std::string &path)
{
    struct stat status = {};
    return checkStatus(::stat(path.c_str(), &status)).transform([&] { return toMetadata(status); });
}

Result<void> checkDirectoryWritable(const std::string &directory)
{
    return checkStatus(::access(directory.c_str(), W_OK | X_OK));
}

Result<void> renameExclusively(const std::string &from, const std::string &to)
{
    // Unlike RENAME_NOREPLACE, link() also works on NFS.
    if (::link(from.c_str(), to.c_str()) == 0) {
        ::unlink(from.c_str());
        return {};
    }
    if (errno == EEXIST)
        return getLastError();
    // The file system has no hard links, as on FAT and most object stores: an empty file reserves the name.
    if (const Result<File> placeholder = File::createExclusively(to); !placeholder)
        return std::unexpected(placeholder.error());
    const Result<void> renamed = checkStatus(std::rename(from.c_str(), to.c_str()));
    if (!renamed)
        ::unlink(to.c_str());
    return renamed;
}

void initializeProcess()
{
    std::signal(SIGXFSZ, SIG_IGN);
    // Otherwise strerror converts its translation to the locale's encoding, with a module that a static program cannot
    // load.
    bind_textdomain_codeset("libc", "UTF-8");
#ifdef __GLIBC__
    // By default a thread's heap grows and shrinks a few pages at a time, each time under a lock that all threads
    // share.
    mallopt(M_TOP_PAD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
#endif
}

std::uint64_t getPhysicalMemoryBytes()
{
    return static_cast<std::uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

bool isStandardErrorTerminal()
{
    return isatty(STDERR_FILENO) != 0;
}

void executeInCLocale(const std::function<void()> &function)
{
    static const locale_t cLocale = newlocale(LC_ALL_MASK, "C", nullptr);
    const locale_t previous = uselocale(cLocale);
    const auto restoreLocale = qScopeGuard([previous] { uselocale(previous); });
    function();
}

void blockTerminationSignals()
{
    const sigset_t set = getWatchedSignals();
    pthread_sigmask(SIG_BLOCK, &set, nullptr);
}

std::optional<int> waitForTerminationSignal(std::chrono::milliseconds timeout)
{
    using namespace std::chrono_literals;
    const timespec duration{timeout / 1s, (timeout % 1s) / 1ns};
    const sigset_t set = getWatchedSignals();
    const int number = sigtimedwait(&set, nullptr, &duration);
    if (number < 0)
        return std::nullopt;
    return number == wakeUpSignal ? 0 : number;
}

void interruptSignalWait(std::jthread &waitingThread)
{
    pthread_kill(waitingThread.native_handle(), wakeUpSignal);
}

bool isKeyboardInterrupt(int signalNumber)
{
    return signalNumber == SIGINT;
}

void terminateBySignal(int signalNumber)
{
    const sigset_t set = getWatchedSignals();
    pthread_sigmask(SIG_UNBLOCK, &set, nullptr);
    std::raise(signalNumber);
    std::_Exit(128 + signalNumber);
}

} // namespace driftscope::platform

// Sanitizers replace these operators themselves.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

/// Asks for huge pages for large tables. Faulting them in 4 KB at a time takes a sixth of a comparison's time, much of
/// it in serial steps.
[[gnu::noinline]] void *operator new(std::size_t size)
{
    constexpr std::size_t minAdvisedBytes = 256 << 10;
    constexpr std::uintptr_t hugePageBytes = 2 << 20;
    void *memory = std::malloc(std::max<std::size_t>(size, 1));
    if (memory == nullptr)
        throw std::bad_alloc();
    if (size >= minAdvisedBytes) {
        // The range is widened to whole huge pages. The advice is harmless to the neighbours that this includes.
        const std::size_t offset = reinterpret_cast<std::uintptr_t>(memory) % hugePageBytes;
        const std::size_t length = (offset + size + hugePageBytes - 1) / hugePageBytes * hugePageBytes;
        ::madvise(static_cast<char *>(memory) - offset, length, MADV_HUGEPAGE);
    }
    return memory;
}

[[gnu::noinline]] void operator delete(void *memory) noexcept
{
    std::free(memory);
}

[[gnu::noinline]] void operator delete(void *memory, std::size_t) noexcept
{
    std::free(memory);
}

#endif
