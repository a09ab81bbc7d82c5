// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "views/JobTracker.h"
#include "views/filter/Filter.h"

namespace driftscope {

class Workspace;

/// The one filter of the tree and the table, applied off the GUI thread to whatever the workspace shows.
class ActiveFilter : public QObject
{
    Q_OBJECT

public:
    explicit ActiveFilter(Workspace &workspace, QObject *parent = nullptr);

    const Filter &filter() const { return m_filter; }
    void setFilter(Filter filter);
    /// Never null. Its ids are always valid in the workspace's comparison.
    const FilteredPtr &result() const { return m_result; }
    /// Why the filter could not be applied; empty if it could.
    const QString &problem() const { return m_problem; }

Q_SIGNALS:
    void filterChanged();
    void resultChanged();

private:
    void apply();
    void publish(Filtered result, const QString &problem = {});

    Workspace &m_workspace;
    Filter m_filter;
    FilteredPtr m_result = std::make_shared<const Filtered>();
    QString m_problem;
    JobTracker m_job{this};
};

} // namespace driftscope
