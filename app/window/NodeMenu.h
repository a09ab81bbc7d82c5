// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QMenu>

namespace driftscope {

class MainWindow;
class Session;

/// The context menu of the selected node, which every pane shares. It deletes itself when it closes.
class NodeMenu : public QMenu
{
    Q_OBJECT

public:
    NodeMenu(MainWindow &window, const QList<QAction *> &copying, const QList<QAction *> &dumpPairIndex);

private:
    void addPeers(Session &session);
};

} // namespace driftscope
