// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "model/ComparisonReport.h"

#include <QWidget>

class QLabel;
class QTextBrowser;
class QUrl;

namespace driftscope {

class FindingList;
class Workspace;

/// The findings of the whole run, and for the current one its evidence and what to try next.
class FindingsPane : public QWidget
{
    Q_OBJECT

public:
    explicit FindingsPane(Workspace &workspace, QWidget *parent = nullptr);

    /// Null if there is none.
    const ReportFinding *currentFinding() const;
    /// Moves by @p step in the list, around its ends.
    void activateNeighbour(int step);
    /// The findings that the last reload made go away.
    void setResolved(std::vector<Finding> resolved);
    /// Buttons under the evidence, and the list's context menu.
    void setCommands(const QList<QAction *> &commands);

Q_SIGNALS:
    void findingActivated(const driftscope::ReportFinding &finding);
    void currentFindingChanged();

protected:
    void changeEvent(QEvent *event) override;

private:
    void listFindings();
    void followSelection();
    void activateCurrent();
    void showCard();
    QString getCard(const Finding &finding) const;
    /// Without findings: how small a fault could have been missed, and links to the nodes that deserve a look.
    QString formatCardWithoutFindings() const;
    void followLink(const QUrl &link);
    QString heading(const QString &text) const;

    Workspace &m_workspace;
    std::shared_ptr<const std::vector<ReportFinding>> m_findings = std::make_shared<const std::vector<ReportFinding>>();
    std::vector<Finding> m_resolved;
    QLabel *m_title;
    FindingList *m_list;
    QTextBrowser *m_card;
    QWidget *m_commands;
};

} // namespace driftscope
