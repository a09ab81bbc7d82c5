// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/graph/LayoutEngine.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QDir>

namespace driftscope {

LayoutPtr LayoutCache::find(const QByteArray &key)
{
    const std::scoped_lock lock(m_mutex);
    const LayoutPtr *layout = m_layouts.object(key);
    return layout ? *layout : nullptr;
}

void LayoutCache::insert(const QByteArray &key, const LayoutPtr &layout)
{
    const std::scoped_lock lock(m_mutex);
    m_layouts.insert(key, new LayoutPtr(layout), static_cast<qsizetype>(layout->nodes.size()));
}

qsizetype LayoutCache::size()
{
    const std::scoped_lock lock(m_mutex);
    return m_layouts.size();
}

QString LayoutEngine::defaultProgram()
{
    return QDir(QCoreApplication::applicationDirPath()).filePath(QStringLiteral("driftscope-layout"));
}

LayoutEngine::LayoutEngine(QString program, LayoutCache &cache, const TaskContext &task)
    : m_program(std::move(program))
    , m_cache(cache)
    , m_task(task)
{
    m_process.setStandardErrorFile(QProcess::nullDevice());
}

LayoutEngine::~LayoutEngine()
{
    m_process.kill();
    m_process.waitForFinished();
}

LayoutPtr LayoutEngine::layOut(const LayoutRequest &request)
{
    m_task.throwIfCancelled();
    QByteArray key = request.toLine();
    for (const LayoutRequest::Edge &edge : request.edges)
        key.append(QByteArray::number(edge.label.width())).append(' ');
    if (LayoutPtr cached = m_cache.find(key))
        return cached;

    std::optional<Layout> layout;
    if (request.nodes.empty() || request.isChain())
        layout = layOutInColumn(request);
    else if (m_problem.empty())
        layout = askProgram(request);
    // A stand-in is not cached, so the next job tries the program again.
    if (!layout)
        return std::make_shared<const Layout>(layOutInColumn(request));
    auto shared = std::make_shared<const Layout>(std::move(*layout));
    m_cache.insert(key, shared);
    return shared;
}

std::optional<Layout> LayoutEngine::askProgram(const LayoutRequest &request)
{
    constexpr int patienceMs = 10'000;
    constexpr int cancellationPollMs = 20;

    if (m_process.state() == QProcess::NotRunning) {
        m_process.start(m_program, {});
        if (!m_process.waitForStarted()) {
            m_problem = TranslatableMessage::tr("Cannot start %1, so modules are drawn as simple columns.")
                            .arg(m_program.toStdString());
            return std::nullopt;
        }
    }
    m_process.write(request.toLine());
    const QDeadlineTimer deadline(patienceMs);
    while (!m_process.canReadLine() && m_process.state() == QProcess::Running && !deadline.hasExpired()) {
        m_task.throwIfCancelled();
        m_process.waitForReadyRead(cancellationPollMs);
    }
    std::optional<Layout> layout
        = m_process.canReadLine() ? layoutFromReply(request, m_process.readLine()) : std::nullopt;
    if (!layout && deadline.hasExpired())
        m_problem = TranslatableMessage::tr("The layout timed out, so some modules are drawn as simple columns.");
    else if (!layout)
        m_problem = TranslatableMessage::tr("The layout program failed, so some modules are drawn as simple columns.");
    return layout;
}

} // namespace driftscope
