// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/ManualPairingActions.h"

#include "app/window/Session.h"
#include "views/tree/TreePane.h"

#include <QAction>
#include <QMenu>

namespace driftscope {

namespace {

class PairingDecision : public QUndoCommand
{
public:
    PairingDecision(Session &session, const QString &description, ManualPair decision)
        : QUndoCommand(description)
        , m_session(session)
        , m_before(session.pipeline()->options().mapping.manualPairs)
        , m_after(m_before)
    {
        m_after.push_back(std::move(decision));
    }

    void undo() override { m_session.setManualPairs(m_before); }
    void redo() override { m_session.setManualPairs(m_after); }

private:
    Session &m_session;
    std::vector<ManualPair> m_before;
    std::vector<ManualPair> m_after;
};

} // namespace

ManualPairingActions::ManualPairingActions(Session &session, TreePane &tree, QObject *parent)
    : QObject(parent)
    , m_session(session)
    , m_tree(tree)
    , m_pair(new QAction(this))
    , m_unpair(new QAction(tr("Unpair"), this))
    , m_includesChildren(new QAction(tr("Apply to Children"), this))
    , m_includesLayers(new QAction(tr("Apply to Repeated Layers"), this))
{
    m_pair->setObjectName(QStringLiteral("pair"));
    m_pair->setShortcut(Qt::CTRL | Qt::Key_P);
    m_unpair->setObjectName(QStringLiteral("unpair"));
    m_unpair->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_P);
    m_includesChildren->setCheckable(true);
    m_includesChildren->setChecked(true);
    m_includesLayers->setObjectName(QStringLiteral("pairRepeatedLayers"));
    m_includesLayers->setCheckable(true);
    connect(m_pair, &QAction::triggered, this, &ManualPairingActions::pair);
    connect(m_unpair, &QAction::triggered, this, &ManualPairingActions::unpair);
    connect(&session.workspace(), &Workspace::selectionChanged, this, &ManualPairingActions::updateCommands);
    connect(tree.selectionModel(), &QItemSelectionModel::selectionChanged, this, &ManualPairingActions::updateCommands);
    connect(&session, &Session::opening, this, [this] {
        m_undo.clear();
        m_picked.reset();
    });
    updateCommands();
}

void ManualPairingActions::fillMenu(QMenu &menu)
{
    QAction *undo = m_undo.createUndoAction(this, tr("Undo"));
    undo->setObjectName(QStringLiteral("undo"));
    undo->setShortcut(QKeySequence::Undo);
    QAction *redo = m_undo.createRedoAction(this, tr("Redo"));
    redo->setObjectName(QStringLiteral("redo"));
    redo->setShortcut(Qt::CTRL | Qt::SHIFT | Qt::Key_Z);
    menu.addActions({m_pair, m_unpair, undo, redo});
    menu.addSeparator();
    menu.addActions({m_includesChildren, m_includesLayers});
}

std::optional<ManualPairingActions::Pick> ManualPairingActions::pickFrom(AlignedNodeId pair,
                                                                         const std::optional<Pick> &other) const
{
    const Workspace &workspace = m_session.workspace();
    if (!pair || !workspace.comparison() || workspace.comparison()->alignment->isSingleRun())
        return std::nullopt;
    const Alignment &alignment = *workspace.comparison()->alignment;
    const AlignedNode &nodes = alignment.pairs[pair];
    const bool isInBench = other ? !other->isInBench : !nodes.target;
    const std::string_view name
        = isInBench ? alignment.bench->getName(nodes.bench) : alignment.target->getName(nodes.target);
    return name.empty() ? std::nullopt : std::optional(Pick{std::string(name), isInBench});
}

void ManualPairingActions::pair()
{
    std::optional<Pick> first = std::exchange(m_picked, std::nullopt);
    std::optional<Pick> second = first ? pickFrom(m_session.workspace().selectedPair(), first) : std::nullopt;
    if (auto couple = m_tree.selectedCouple()) {
        // The one-sided node, if there is one, says which side the other gives.
        if (m_session.workspace().comparison()->alignment->pairs[couple->first].isPaired())
            std::swap(couple->first, couple->second);
        first = pickFrom(couple->first, std::nullopt);
        second = pickFrom(couple->second, first);
    }
    if (first && second) {
        if (first->isInBench)
            std::swap(first, second);
        decide(tr("Pairing"), first->name, second->name);
    } else if (const auto picked = pickFrom(m_session.workspace().selectedPair(), std::nullopt)) {
        m_picked = picked;
        const QString hint = m_picked->isInBench ? tr("Select the target node that corresponds to %1, and pair again.")
                                                 : tr("Select the bench node that corresponds to %1, and pair again.");
        Q_EMIT hinted(hint.arg(toQString(m_picked->name)));
    } else {
        m_picked.reset();
    }
    updateCommands();
}

void ManualPairingActions::unpair()
{
    m_picked.reset();
    decide(tr("Unpairing"), m_session.getCurrentLocation().node, {});
}

void ManualPairingActions::decide(const QString &description, std::string target, std::string bench)
{
    Q_EMIT hinted({});
    m_undo.push(new PairingDecision(
        m_session, description,
        {std::move(target), std::move(bench), m_includesChildren->isChecked(), m_includesLayers->isChecked()}));
}

void ManualPairingActions::updateCommands()
{
    const Workspace &workspace = m_session.workspace();
    const AlignedNodeId selected = workspace.selectedPair();
    if (m_tree.selectedCouple())
        m_pair->setText(tr("Pair These Two"));
    else
        m_pair->setText(m_picked && pickFrom(selected, m_picked) ? tr("Pair with the Picked Node")
                                                                 : tr("Pick for Pairing"));
    m_pair->setEnabled(pickFrom(selected, std::nullopt).has_value());
    m_unpair->setEnabled(selected && workspace.comparison()->alignment->pairs[selected].isPaired());
}

} // namespace driftscope
