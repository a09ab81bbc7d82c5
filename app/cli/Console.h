// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "base/TranslatableMessage.h"

#include <atomic>
#include <mutex>
#include <thread>

namespace driftscope {

/// Writes to standard output. Throws Error if that is closed or full.
void printOutput(std::string_view text);
/// Writes one line to standard error, with control characters made harmless.
void printNotice(const TranslatableMessage &message);

/// The terminal's side of a command: shows progress, and turns Ctrl-C into an orderly cancellation.
/// Create it before any other thread, since threads inherit its signal mask.
class Console
{
public:
    Console();
    ~Console();

    const TaskContext &task() const { return m_task; }
    /// Removes the progress line, before results are printed.
    void endProgress();
    /// Ends the process by the signal that cancelled the task, as a shell expects.
    [[noreturn]] void dieBySignal();

private:
    void watch(const std::stop_token &stop);
    void showProgress(bool isTerminal);

    std::stop_source m_cancellation;
    TaskContext m_task;
    std::atomic<Stage> m_stage = Stage::Discover;
    std::atomic<int> m_percent = 0;
    std::atomic<int> m_signal = 0;
    std::mutex m_lineMutex;
    bool m_isLineShown = false;
    bool m_isProgressOver = false;
    std::jthread m_watcher;
};

} // namespace driftscope
