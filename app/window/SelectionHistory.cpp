// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/SelectionHistory.h"

namespace driftscope {

SelectionHistory::SelectionHistory(Session &session, QObject *parent)
    : QObject(parent)
    , m_session(session)
{
    // Queued, so that the selection which a new comparison inherits for a moment is no stop of its own.
    connect(&session.workspace(), &Workspace::selectionChanged, this, &SelectionHistory::record, Qt::QueuedConnection);
    connect(&session, &Session::opening, this, [this] {
        m_places.clear();
        m_current = -1;
        Q_EMIT changed();
    });
}

bool SelectionHistory::canMove(int step) const
{
    return m_current + step >= 0 && m_current + step < std::ssize(m_places);
}

void SelectionHistory::move(int step)
{
    record();
    if (!canMove(step))
        return;
    m_current += step;
    m_session.goTo(NodeLocation(m_places[m_current]));
    Q_EMIT changed();
}

void SelectionHistory::record()
{
    const NodeLocation location = m_session.getCurrentLocation();
    const auto isCurrent = [&](const NodeLocation &other) {
        return other.dumpPairIndex == location.dumpPairIndex && other.node == location.node;
    };
    if (!location.pair || m_session.isLoadingDumpPair() || (m_current >= 0 && isCurrent(m_places[m_current])))
        return;
    m_places.resize(++m_current);
    m_places.push_back(location);
    Q_EMIT changed();
}

} // namespace driftscope
