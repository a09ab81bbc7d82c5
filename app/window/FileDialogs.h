// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <QString>

#include <functional>

class QWidget;

namespace driftscope {

enum class PathKind : std::uint8_t { Directory, ExistingFile, NewFile };

struct PathQuestion
{
    PathKind kind = PathKind::ExistingFile;
    QString title;
    QString filter; ///< "Workbooks (*.xlsx)".
    QString suggestion; ///< A path, or for a new file just a name, which goes into the directory used last.
};

/// Returns at once. @p use is called if the user chooses a path.
void askForPath(QWidget *parent, const PathQuestion &question, const std::function<void(const QString &)> &use);

} // namespace driftscope
