// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/cli/Console.h"

#include "base/Diagnostic.h"
#include "base/Platform.h"
#include "exporters/Escaping.h"

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <utility>

namespace driftscope {
namespace {

constexpr const char *eraseLine = "\r\x1b[K";

TranslatableMessage describeProgress(Stage stage)
{
    switch (stage) {
    case Stage::Discover:
        return TranslatableMessage::tr("Finding dumps (%1%)");
    case Stage::Import:
        return TranslatableMessage::tr("Reading dumps (%1%)");
    case Stage::Align:
        return TranslatableMessage::tr("Pairing calls (%1%)");
    case Stage::Measure:
        return TranslatableMessage::tr("Comparing (%1%)");
    case Stage::Recompute:
        return TranslatableMessage::tr("Recomputing calls (%1%)");
    case Stage::Evaluate:
        return TranslatableMessage::tr("Diagnosing (%1%)");
    case Stage::Export:
        return TranslatableMessage::tr("Writing reports (%1%)");
    }
    return {};
}

} // namespace

void printOutput(std::string_view text)
{
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw Error(
            {}, TranslatableMessage::tr("Cannot write the result to standard output: %1.").arg(std::strerror(errno)));
}

void printNotice(const TranslatableMessage &message)
{
    std::println(std::cerr, "{}", escapeTerminalText(message.toUtf8()));
}

Console::Console()
    : m_task{m_cancellation.get_token(), [this](const Progress &progress) {
                 m_stage.store(progress.stage, std::memory_order_relaxed);
                 m_percent.store(progress.total == 0 ? 0 : static_cast<int>(100 * progress.done / progress.total),
                                 std::memory_order_relaxed);
             }}
{
    platform::blockTerminationSignals();
    m_watcher = std::jthread([this](const std::stop_token &stop) { watch(stop); });
}

Console::~Console()
{
    endProgress();
    m_watcher.request_stop();
    platform::interruptSignalWait(m_watcher);
}

void Console::watch(const std::stop_token &stop)
{
    using namespace std::chrono_literals;
    const bool isTerminal = platform::isStandardErrorTerminal();
    const std::chrono::milliseconds interval = isTerminal ? 200ms : 10s; // A log gets a line now and then.
    while (!stop.stop_requested()) {
        const std::optional<int> number = platform::waitForTerminationSignal(interval);
        if (!number) {
            showProgress(isTerminal);
        } else if (*number != 0) {
            const bool isRepeatedCtrlC
                = m_signal.exchange(*number) == *number && platform::isKeyboardInterrupt(*number);
            m_cancellation.request_stop();
            if (isRepeatedCtrlC)
                dieBySignal();
        }
    }
}

void Console::showProgress(bool isTerminal)
{
    const std::scoped_lock lock(m_lineMutex);
    if (m_isProgressOver)
        return;
    const std::string line = describeProgress(m_stage).arg(m_percent.load()).toUtf8();
    std::print(std::cerr, "{}{}{}", isTerminal ? eraseLine : "", line, isTerminal ? "" : "\n");
    m_isLineShown = isTerminal;
}

void Console::endProgress()
{
    const std::scoped_lock lock(m_lineMutex);
    if (std::exchange(m_isLineShown, false))
        std::cerr << eraseLine;
    m_isProgressOver = true;
}

void Console::dieBySignal()
{
    endProgress();
    platform::terminateBySignal(m_signal);
}

} // namespace driftscope
