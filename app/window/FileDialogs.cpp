// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/FileDialogs.h"

#include <QFileDialog>
#include <QSettings>

namespace driftscope {

void askForPath(QWidget *parent, const PathQuestion &question, const std::function<void(const QString &)> &use)
{
    const bool isNew = question.kind == PathKind::NewFile;
    const QString directoryKey = isNew ? QStringLiteral("folders/save") : QStringLiteral("folders/open");
    auto *dialog = new QFileDialog(parent, question.title, QSettings().value(directoryKey).toString(), question.filter);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    if (isNew) {
        dialog->setAcceptMode(QFileDialog::AcceptSave);
        dialog->setDefaultSuffix(QFileInfo(question.suggestion).suffix());
    } else {
        dialog->setFileMode(question.kind == PathKind::Directory ? QFileDialog::Directory : QFileDialog::ExistingFile);
    }
    if (!question.suggestion.isEmpty())
        dialog->selectFile(question.suggestion);
    QObject::connect(dialog, &QFileDialog::fileSelected, parent, [use, directoryKey](const QString &path) {
        QSettings().setValue(directoryKey, QFileInfo(path).path());
        use(path);
    });
    dialog->open();
}

} // namespace driftscope
