// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include "app/window/WindowController.h"

#include <QTemporaryDir>

class QAbstractItemView;

namespace driftscope::test {

/// The real window with fresh settings, used as a person would. Each step waits until the window is idle, and throws
/// if what it needs is missing or disabled.
class WindowDriver
{
public:
    /// Starts in @p view; with null, in the view that a user gets.
    explicit WindowDriver(const char *view = "tree");

    MainWindow &window() const { return m_desktop->window(); }
    Session &session() const { return m_desktop->session(); }
    Workspace &workspace() const { return session().workspace(); }
    /// In a directory that lives as long as the driver.
    QString path(const char *name) const { return m_directory.filePath(QString::fromUtf8(name)); }

    template<typename Object>
    Object &find(const char *name) const
    {
        auto *object = window().findChild<Object *>(QString::fromUtf8(name));
        if (!object)
            throw std::runtime_error(std::string("The window has no ") + name);
        return *object;
    }

    void settle() const;
    /// Opens the directories "target" and "bench" of path().
    void openBoth(const QMap<QString, QString> &options = {}) const;
    void trigger(const char *action) const;
    /// Triggers a command that asks for a file, and answers with @p file.
    void saveAs(const char *action, const QString &file) const;
    /// Answers the newest file dialog with @p file.
    void acceptFileDialog(const QString &file) const;
    void click(const char *view, int line, Qt::KeyboardModifiers modifiers = {}) const;
    void select(const std::string &node) const;

    QString verdict() const;
    QString selectedNode() const;
    /// The first column of a view, in the text that copying gives.
    QStringList lines(const char *view) const;
    /// Everything that the labels, text views and lists of a pane show.
    QString getText(const char *pane) const;

private:
    QTemporaryDir m_directory;
    std::unique_ptr<WindowController> m_desktop;
};

} // namespace driftscope::test
