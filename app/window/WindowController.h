// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/window/MainWindow.h"
#include "app/window/Session.h"

#include <memory>

namespace driftscope {

/// One session and its window, which is made anew when the language changes.
class WindowController : public QObject
{
    Q_OBJECT

public:
    /// Opens @p setup, unless it is empty, while the window is being built.
    explicit WindowController(const SessionOptions &setup = {}, const std::string &node = {});

    Session &session() { return m_session; }
    MainWindow &window() const { return *m_window; }

private:
    void createWindow();
    void changeLanguage(const QString &language);

    Session m_session;
    std::unique_ptr<MainWindow> m_window;
};

} // namespace driftscope
