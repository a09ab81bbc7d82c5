// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "exporters/overview/Overview.h"
#include "views/JobTracker.h"
#include "views/overview/OverviewWidgets.h"

#include <QScrollArea>

#include <optional>

namespace driftscope {

class Workspace;

/// The Overview tab. Until the run's report arrives, it shows the comparison that the workspace holds.
class OverviewPane : public QScrollArea
{
    Q_OBJECT

public:
    explicit OverviewPane(Workspace &workspace, QWidget *parent = nullptr);

Q_SIGNALS:
    void linkActivated(const driftscope::TreeLink &link);
    void findingActivated(const driftscope::ReportFinding &finding);
    void problemsRequested();

protected:
    void changeEvent(QEvent *event) override;

private:
    void startUpdate();
    void rebuildPage();
    void followLink(TreeLink link);
    OverviewLink *createLink(const TranslatableMessage &name, OverviewLink::Appearance appearance,
                             const TreeLink &link);
    QBoxLayout *createTiles(const Overview &overview);
    QBoxLayout *createFigureRow(const std::vector<OverviewFigure> &figures);
    QWidget *createFinding(const Overview &overview, std::size_t index);
    QWidget *createFindingsCard(const Overview &overview);
    QWidget *createCoverageCard(const Overview &overview);
    /// Null if there is no warning or error.
    QWidget *createProblemsCard(const Overview &overview);
    QWidget *createGenerationCard(const OverviewGeneration &generation);

    Workspace &m_workspace;
    ComparisonReportPtr m_report; ///< What m_overview was built from.
    std::optional<Overview> m_overview;
    std::optional<std::size_t> m_preliminaryIndex; ///< Set while the overview is that of this dump pair alone.
    JobTracker m_job{this};
};

} // namespace driftscope
