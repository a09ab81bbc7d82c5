// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/JobTracker.h"

#include <atomic>
#include <chrono>

namespace driftscope {

JobTracker::~JobTracker()
{
    m_threads.clear();
}

void JobTracker::post(const TaskContext &task, std::function<void()> delivery)
{
    const auto deliverIfCurrent = [stop = task.stop, delivery = std::move(delivery)] {
        if (!stop.stop_requested())
            delivery();
    };
    QMetaObject::invokeMethod(this, deliverIfCurrent, Qt::QueuedConnection);
}

void JobTracker::cancel()
{
    for (std::jthread &thread : m_threads)
        thread.request_stop();
    setRunning(false);
}

void JobTracker::startErased(std::function<Delivery(const TaskContext &)> work)
{
    using Clock = std::chrono::steady_clock;
    static constexpr auto progressInterval = std::chrono::milliseconds(40);

    for (std::jthread &thread : m_threads)
        thread.request_stop();
    m_threads.emplace_back([this, work = std::move(work)](std::stop_token stop) mutable {
        std::atomic<Clock::time_point> lastReport;
        TaskContext task{std::move(stop), {}};
        task.onProgress = [&](const Progress &progress) {
            if (Clock::now() - lastReport.load() < progressInterval)
                return;
            lastReport = Clock::now();
            post(task, [this, progress] { Q_EMIT progressed(progress); });
        };
        Delivery delivery = [] { };
        try {
            delivery = std::exchange(work, {})(task);
        } catch (const CancelledError &) { // NOLINT(bugprone-empty-catch)
            // A cancelled job has no receiver.
        } catch (const Error &exception) {
            delivery = [this, diagnostic = exception.diagnostic()] { Q_EMIT failed(diagnostic); };
        } catch (const std::exception &error) {
            delivery = [this, cause = TranslatableMessage::verbatim(error.what())] {
                Q_EMIT failed({Severity::Error, {}, cause});
            };
        }
        post(task, [this, delivery] {
            setRunning(false);
            delivery();
        });
        const auto reap = [this, id = std::this_thread::get_id()] {
            std::erase_if(m_threads, [id](const std::jthread &thread) { return thread.get_id() == id; });
        };
        // After the delivery has been queued: joining a std::jthread also asks it to stop.
        QMetaObject::invokeMethod(this, reap, Qt::QueuedConnection);
    });
    setRunning(true);
}

void JobTracker::setRunning(bool isRunning)
{
    if (std::exchange(m_isRunning, isRunning) != isRunning)
        Q_EMIT runningChanged(isRunning);
}

} // namespace driftscope
