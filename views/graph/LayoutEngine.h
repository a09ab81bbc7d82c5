// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/TaskContext.h"
#include "base/TranslatableMessage.h"
#include "views/graph/Layout.h"

#include <QCache>
#include <QProcess>

#include <memory>
#include <mutex>

namespace driftscope {

using LayoutPtr = std::shared_ptr<const Layout>;

/// The layouts used most recently, shared between threads.
class LayoutCache
{
public:
    LayoutPtr find(const QByteArray &key);
    void insert(const QByteArray &key, const LayoutPtr &layout);
    qsizetype size();

private:
    static constexpr qsizetype maxNodes = 200'000;

    std::mutex m_mutex;
    QCache<QByteArray, LayoutPtr> m_layouts{maxNodes};
};

/// Lays out modules for one background job. The child process starts when it is first needed and ends with the
/// engine. If it is missing, crashes or hangs, every further module gets a column, and problem() says why.
class LayoutEngine
{
public:
    /// driftscope-layout beside the running program.
    static QString defaultProgram();

    LayoutEngine(QString program, LayoutCache &cache, const TaskContext &task);
    ~LayoutEngine();

    /// Throws CancelledError.
    LayoutPtr layOut(const LayoutRequest &request);
    const TranslatableMessage &problem() const { return m_problem; }

private:
    std::optional<Layout> askProgram(const LayoutRequest &request);

    QString m_program;
    LayoutCache &m_cache;
    const TaskContext &m_task;
    QProcess m_process;
    TranslatableMessage m_problem;
};

} // namespace driftscope
