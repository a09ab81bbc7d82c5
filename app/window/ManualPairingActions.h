// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "base/Id.h"
#include "model/Mapping.h"

#include <QObject>
#include <QUndoStack>

class QAction;
class QMenu;

namespace driftscope {

class Session;
class TreePane;

/// The commands that pair and unpair nodes by hand, with undo and redo.
class ManualPairingActions : public QObject
{
    Q_OBJECT

public:
    ManualPairingActions(Session &session, TreePane &tree, QObject *parent = nullptr);

    /// Pair and unpair, for the context menu.
    QList<QAction *> nodeCommands() const { return {m_pair, m_unpair}; }
    void fillMenu(QMenu &menu);

Q_SIGNALS:
    /// Tells the user what to do next.
    void hinted(const QString &hint);

private:
    struct Pick
    {
        std::string name;
        bool isInBench = false;
    };

    /// The node that @p pair offers as a partner: its target, unless that side is taken or missing.
    std::optional<Pick> pickFrom(AlignedNodeId pair, const std::optional<Pick> &other) const;
    void pair();
    void unpair();
    void decide(const QString &description, std::string target, std::string bench);
    void updateCommands();

    Session &m_session;
    TreePane &m_tree;
    QUndoStack m_undo;
    std::optional<Pick> m_picked; ///< Waits for its partner.
    QAction *m_pair;
    QAction *m_unpair;
    QAction *m_includesChildren;
    QAction *m_includesLayers;
};

} // namespace driftscope
