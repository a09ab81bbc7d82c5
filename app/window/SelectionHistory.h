// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/window/Session.h"

namespace driftscope {

/// The nodes that were selected, for going back and forward as in a browser.
class SelectionHistory : public QObject
{
    Q_OBJECT

public:
    explicit SelectionHistory(Session &session, QObject *parent = nullptr);

    /// @p step is -1 for back, and 1 for forward.
    bool canMove(int step) const;
    void move(int step);

Q_SIGNALS:
    void changed();

private:
    void record();

    Session &m_session;
    std::vector<NodeLocation> m_places;
    int m_current = -1;
};

} // namespace driftscope
