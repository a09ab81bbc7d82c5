// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QWidget>

class QComboBox;
class QToolButton;

namespace driftscope {

class Session;

/// The part of the tool bar that says what is compared, and changes it: the two sides, step, rank and rules.
class RunPickers : public QWidget
{
    Q_OBJECT

public:
    RunPickers(Session &session, QAction *swap, QWidget *parent = nullptr);

Q_SIGNALS:
    void dialogRequested();

protected:
    void changeEvent(QEvent *event) override;

private:
    QToolButton *createSideButton(const QString &name);
    void showSides();
    void showDumpPair();
    void chooseStep();
    void openDumpPair(std::size_t dumpPairIndex);

    Session &m_session;
    QToolButton *m_target;
    QToolButton *m_bench;
    QComboBox *m_step;
    QComboBox *m_rank;
    QComboBox *m_rules;
};

} // namespace driftscope
