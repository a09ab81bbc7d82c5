// SPDX-License-Identifier: GPL-3.0-or-later

#include "views/source/Editor.h"

#include <QDir>
#include <QProcess>
#include <QSettings>
#include <QStandardPaths>

namespace driftscope {
namespace {

constexpr QLatin1StringView editorKey("source/editor");
constexpr QLatin1StringView sourceDirectoryKey("source/folder");

} // namespace

QString editorCommand()
{
    if (QString chosen = QSettings().value(editorKey).toString(); !chosen.isEmpty())
        return chosen;
    for (const char *known : {"code --goto %f:%l", "pycharm --line %l %f", "kate --line %l %f", "subl %f:%l",
                              "gnome-text-editor +%l %f", "gedit +%l %f", "gvim +%l %f", "emacs +%l %f"}) {
        if (QString command = QString::fromLatin1(known);
            !QStandardPaths::findExecutable(command.section(u' ', 0, 0)).isEmpty())
            return command;
    }
    return {};
}

void setEditorCommand(const QString &command)
{
    QSettings().setValue(editorKey, command.trimmed());
}

QStringList editorArguments(const QString &command, const QString &file, int line)
{
    QStringList arguments = QProcess::splitCommand(command);
    if (arguments.isEmpty())
        return {};
    // The file goes in last, so a "%l" in its name stays. It never becomes the program.
    const QString program = arguments.takeFirst();
    if (arguments.filter(QStringLiteral("%f")).isEmpty())
        arguments << QStringLiteral("%f");
    arguments.replaceInStrings(QStringLiteral("%l"), QString::number(std::max(line, 1)));
    arguments.replaceInStrings(QStringLiteral("%f"), file);
    arguments.prepend(program);
    return arguments;
}

QString sourceDirectory()
{
    return QSettings().value(sourceDirectoryKey).toString();
}

void setSourceDirectory(const QString &directory)
{
    QSettings().setValue(sourceDirectoryKey, directory);
}

QString findSourceFile(const QString &recorded, const QString &directory)
{
    if (const QFileInfo file(recorded); file.isFile() && file.isNativePath())
        return file.absoluteFilePath();
    for (QStringList parts = recorded.split(u'/', Qt::SkipEmptyParts); !directory.isEmpty() && !parts.isEmpty();
         parts.removeFirst()) {
        if (const QFileInfo file(directory + u'/' + parts.join(u'/')); file.isFile())
            return file.absoluteFilePath();
    }
    return {};
}

} // namespace driftscope
