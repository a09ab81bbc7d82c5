// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QStringList>

namespace driftscope {

/// The user's editor command, in which %f stands for the file and %l for the line. Until they set one, that of a
/// well-known editor that is installed, or empty.
QString editorCommand();
void setEditorCommand(const QString &command);

/// The program and its arguments. The command is split first, so @p file stays one argument whatever it holds.
QStringList editorArguments(const QString &command, const QString &file, int line);

/// Where the user keeps their copy of sources that ran on another machine.
QString sourceDirectory();
void setSourceDirectory(const QString &directory);

/// The absolute path of @p recorded on this machine: itself, or the longest tail of it that is in @p directory.
/// Empty if there is none. Being absolute, it cannot pass for an option.
QString findSourceFile(const QString &recorded, const QString &directory);

} // namespace driftscope
