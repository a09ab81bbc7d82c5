// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/window/Demo.h"

#include "base/AtomicFile.h"
#include "base/Diagnostic.h"

#include <QCryptographicHash>
#include <QDirIterator>
#include <QFile>
#include <QStandardPaths>

namespace driftscope {
namespace {

/// Of the names and contents of all files in @p embedded, so that two builds never share an extracted demo that
/// differs.
QString computeDemoDigest(const QDir &embedded)
{
    QCryptographicHash hash(QCryptographicHash::Md5);
    for (QDirIterator files(embedded.path(), QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
        QFile file(files.next());
        hash.addData(file.fileName().toUtf8());
        if (file.open(QIODevice::ReadOnly))
            hash.addData(&file);
    }
    return QString::fromLatin1(hash.result().toHex().first(8));
}

} // namespace

QString unpackDemo(const TaskContext &task)
{
    const QDir embedded(QStringLiteral(":/demo"));
    const QDir directory(QStandardPaths::writableLocation(QStandardPaths::CacheLocation) + QStringLiteral("/demo-")
                         + computeDemoDigest(embedded));
    for (QDirIterator files(embedded.path(), QDir::Files, QDirIterator::Subdirectories); files.hasNext();) {
        task.throwIfCancelled();
        QFile source(files.next());
        const QFileInfo copy(directory.filePath(embedded.relativeFilePath(source.fileName())));
        if (copy.size() == source.size())
            continue;
        if (!source.open(QIODevice::ReadOnly) || !directory.mkpath(copy.path()))
            throw Error(copy.path().toStdString(),
                        TranslatableMessage::tr("Cannot extract the demo into this directory."));
        writeFileAtomically(copy.filePath().toStdString(), source.readAll().toStdString());
    }
    return directory.path();
}

} // namespace driftscope
