// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/window/SessionOptions.h"

#include <QWidget>

class QLabel;
class QVBoxLayout;

namespace driftscope {

class Session;

/// What the window shows without a comparison: the ways to open one, or that one is on its way.
class WelcomePage : public QWidget
{
    Q_OBJECT

public:
    explicit WelcomePage(Session &session, QWidget *parent = nullptr);

Q_SIGNALS:
    void dialogRequested();
    void openRequested(const driftscope::SessionOptions &setup);

private:
    QWidget *createChoices();
    void showState();
    void listRecent();

    Session &m_session;
    QLabel *m_subtitle;
    QWidget *m_choices = nullptr;
    QVBoxLayout *m_recent = nullptr;
};

} // namespace driftscope
