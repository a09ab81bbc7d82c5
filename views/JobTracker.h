// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Diagnostic.h"
#include "base/TaskContext.h"

#include <QObject>

#include <memory>
#include <thread>

namespace driftscope {

/// Runs work off the GUI thread, where only the newest request counts: starting a job cancels the one before, whose
/// result is never delivered. Work must own what it reads. Destruction cancels and waits.
class JobTracker : public QObject
{
    Q_OBJECT

public:
    using QObject::QObject;
    ~JobTracker() override;

    /// Calls @p work(task) on another thread, then @p deliver(result) on this one.
    template<typename Work, typename Deliver>
    void start(Work work, Deliver deliver)
    {
        startErased([work = std::move(work), deliver = std::move(deliver)](const TaskContext &task) -> Delivery {
            return
                [deliver, result = std::make_shared<decltype(work(task))>(work(task))] { deliver(std::move(*result)); };
        });
    }

    /// From inside the work: runs @p delivery on the GUI thread, unless @p task has been superseded by then.
    void post(const TaskContext &task, std::function<void()> delivery);
    void cancel();
    bool isRunning() const { return m_isRunning; }

Q_SIGNALS:
    void progressed(const driftscope::Progress &progress);
    void failed(const driftscope::Diagnostic &diagnostic);
    void runningChanged(bool isRunning);

private:
    using Delivery = std::function<void()>;

    void startErased(std::function<Delivery(const TaskContext &)> work);
    void setRunning(bool isRunning);

    std::vector<std::jthread> m_threads; ///< The newest is last; the others are winding down.
    bool m_isRunning = false;
};

} // namespace driftscope
