// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QTreeView>

namespace driftscope {

class ProblemModel;
class Session;

/// What was repaired, proposed, left out or lost, with the most severe first.
class ProblemsPane : public QTreeView
{
    Q_OBJECT

public:
    explicit ProblemsPane(Session &session, QWidget *parent = nullptr);

Q_SIGNALS:
    /// @p seriousCount leaves out the notes.
    void listed(std::size_t seriousCount, std::size_t count);

protected:
    void keyPressEvent(QKeyEvent *event) override;
    void resizeEvent(QResizeEvent *event) override;

private:
    void listProblems();
    void arrangeColumns();

    Session &m_session;
    ProblemModel *m_model;
};

} // namespace driftscope
