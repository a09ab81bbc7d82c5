// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/NodeMenu.h"

#include "app/window/ComparisonPage.h"
#include "app/window/MainWindow.h"
#include "app/window/Session.h"
#include "views/PlainText.h"

namespace driftscope {

NodeMenu::NodeMenu(MainWindow &window, const QList<QAction *> &copying, const QList<QAction *> &dumpPairIndex)
    : QMenu(&window)
{
    setObjectName(QStringLiteral("nodeMenu"));
    setAttribute(Qt::WA_DeleteOnClose);
    addActions(copying);
    addSeparator();
    ComparisonPage &page = window.page();
    const std::vector<ComparisonPage::View> destinations = {{QStringLiteral("tree"), tr("Show in the Tree")},
                                                            {QStringLiteral("graph"), tr("Show in the Graph")},
                                                            {QStringLiteral("table"), tr("Show in the Table")},
                                                            {QStringLiteral("tensor"), tr("Inspect the Tensor")}};
    for (const ComparisonPage::View &destination : destinations) {
        if (destination.name != page.currentView())
            addAction(destination.title, this, [&page, name = destination.name] { page.showView(name); });
    }
    addPeers(window.session());
    addSeparator();
    addActions(dumpPairIndex);
}

void NodeMenu::addPeers(Session &session)
{
    const Workspace &workspace = session.workspace();
    const ComparisonReportPtr &result = workspace.runResult();
    const std::vector<CallRef> peers
        = result ? result->findPeers(workspace.dumpPairIndex(), workspace.selectedPair()) : std::vector<CallRef>();
    if (peers.empty())
        return;
    QMenu *list = addMenu(tr("Go to a Peer"));
    list->setObjectName(QStringLiteral("peers"));
    for (const CallRef peer : peers) {
        const CommunicationCall &call = result->call(peer);
        list->addAction(withoutMnemonic(tr("Rank %1: %2").arg(call.rank).arg(toQString(call.node))), this,
                        [&session, position = NodeLocation{peer.dumpPairIndex, call.node, false, call.pair, {}, true}] {
                            session.goTo(position);
                        });
    }
}

} // namespace driftscope
