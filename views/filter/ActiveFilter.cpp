// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/filter/ActiveFilter.h"

#include "views/Workspace.h"

namespace driftscope {

ActiveFilter::ActiveFilter(Workspace &workspace, QObject *parent)
    : QObject(parent)
    , m_workspace(workspace)
{
    connect(&workspace, &Workspace::comparisonChanged, this, [this](bool isSameAlignment) {
        if (!isSameAlignment && m_filter.isActive())
            publish({});
        apply();
    });
    connect(&m_job, &JobTracker::failed, this, [this](const Diagnostic &diagnostic) {
        publish({m_workspace.comparison()}, diagnostic.message.toQString());
    });
    apply();
}

void ActiveFilter::setFilter(Filter filter)
{
    if (filter == m_filter)
        return;
    m_filter = std::move(filter);
    Q_EMIT filterChanged();
    apply();
}

void ActiveFilter::apply()
{
    const ComparisonPtr comparison = m_workspace.comparison();
    if (!comparison || !m_filter.isActive()) {
        m_job.cancel();
        publish({comparison});
        return;
    }
    m_job.start(
        [comparison, filter = m_filter](const TaskContext &task) { return applyFilter(comparison, filter, task); },
        [this](Filtered result) { publish(std::move(result)); });
}

void ActiveFilter::publish(Filtered result, const QString &problem)
{
    m_result = std::make_shared<const Filtered>(std::move(result));
    m_problem = problem;
    Q_EMIT resultChanged();
}

} // namespace driftscope
