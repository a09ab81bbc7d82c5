// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/benchmarks/commands/Process.h"

#include "base/InputFile.h"
#include "base/Parallel.h"

#include <fcntl.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <thread>

namespace driftscope::bench {
namespace {

using Clock = std::chrono::steady_clock;

double secondsSince(Clock::time_point start)
{
    return std::chrono::duration<double>(Clock::now() - start).count();
}

double getSeconds(timeval time)
{
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_usec) / 1e6;
}

pid_t spawn(const Arguments &command, const std::string &log)
{
    std::vector<char *> words;
    for (const std::string &word : command)
        words.push_back(const_cast<char *>(word.c_str()));
    words.push_back(nullptr);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    pid_t child = 0;
    const int error = posix_spawn(&child, words.front(), &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        throw std::system_error(error, std::generic_category(), command.front());
    return child;
}

} // namespace

Usage runProcess(const Arguments &command, const std::string &log, std::optional<double> interruptAfter)
{
    // A command's peak memory starts from that of this process.
    malloc_trim(0);
    std::ofstream("/proc/self/clear_refs") << '5';
    Clock::time_point start = Clock::now();
    const pid_t child = spawn(command, log);
    if (interruptAfter) {
        std::this_thread::sleep_for(std::chrono::duration<double>(*interruptAfter));
        start = Clock::now();
        kill(child, SIGINT);
    }
    int status = 0;
    rusage usage = {};
    wait4(child, &status, 0, &usage);
    return {secondsSince(start), getSeconds(usage.ru_utime) + getSeconds(usage.ru_stime),
            static_cast<double>(usage.ru_maxrss) * 1024 / 1e6,
            WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
}

void runInChild(const std::function<void()> &work)
{
    std::fflush(nullptr);
    const pid_t child = fork();
    if (child == 0) {
        try {
            work();
        } catch (const std::exception &error) {
            std::fprintf(stderr, "%s\n", error.what());
            _exit(1);
        }
        _exit(0);
    }
    if (int status = 0; child < 0 || waitpid(child, &status, 0) < 0 || status != 0)
        throw std::runtime_error("An input could not be written.");
}

std::vector<std::string> filesBelow(const std::vector<std::string> &directories)
{
    std::vector<std::string> files;
    for (const std::string &directory : directories) {
        for (const auto &entry : std::filesystem::recursive_directory_iterator(directory)) {
            if (entry.is_regular_file())
                files.push_back(entry.path());
        }
    }
    return files;
}

void evictFromCache(const std::vector<std::string> &files)
{
    sync(); // Pages that wait to be written cannot be dropped.
    for (const std::string &file : files) {
        const int descriptor = open(file.c_str(), O_RDONLY | O_CLOEXEC);
        posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
        close(descriptor);
    }
}

PlainRead readScalar(const std::vector<std::string> &files)
{
    constexpr std::uint64_t pieceBytes = 16 << 20;
    std::vector<std::pair<const std::string *, std::uint64_t>> pieces;
    std::uint64_t total = 0;
    for (const std::string &file : files) {
        const std::uint64_t size = std::filesystem::file_size(file);
        for (std::uint64_t offset = 0; offset < size; offset += pieceBytes)
            pieces.emplace_back(&file, offset);
        total += size;
    }
    const Clock::time_point start = Clock::now();
    parallelFor(pieces.size(), [&](std::size_t index) {
        thread_local std::vector<char> buffer(128 << 10);
        const InputFile file(*pieces[index].first);
        const std::uint64_t end = std::min(file.size(), pieces[index].second + pieceBytes);
        for (std::uint64_t offset = pieces[index].second; offset < end; offset += buffer.size())
            file.read(offset, buffer.data(), std::min<std::uint64_t>(buffer.size(), end - offset));
    });
    return {secondsSince(start), static_cast<double>(total) / 1e6};
}

} // namespace driftscope::bench
