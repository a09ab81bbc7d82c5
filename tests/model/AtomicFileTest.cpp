// SPDX-License-Identifier: GPL-3.0-or-later

#include "base/AtomicFile.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"

#include <QDir>
#include <QTemporaryDir>

#include <latch>
#include <set>
#include <thread>

using namespace driftscope;

class AtomicFileTest : public QObject
{
    Q_OBJECT

    static qsizetype countEntries(const QTemporaryDir &directory)
    {
        return QDir(directory.path()).entryList(QDir::Files | QDir::Hidden).size();
    }

private Q_SLOTS:
    void reservedSpaceIsNotPartOfTheFile()
    {
        const QTemporaryDir directory;
        const std::string path = directory.filePath(QStringLiteral("large.csv")).toStdString();
        AtomicFile file(path);
        std::string expected;
        for (const char letter : {'a', 'b', 'c', 'd'}) {
            file.write(std::string(700'001, letter));
            expected.append(700'001, letter);
        }
        file.commit();
        QVERIFY(test::readFile(path) == expected);
    }

    void writersThatFinishTogetherGetDistinctNames()
    {
        constexpr int writerCount = 8;
        const QTemporaryDir directory;
        const std::string preferredPath = directory.filePath(QStringLiteral("report.csv")).toStdString();
        writeFileAtomically(preferredPath, "earlier");
        std::vector<std::string> paths(writerCount);
        std::latch written(writerCount);
        std::vector<std::jthread> writers(writerCount);
        for (int index = 0; index < writerCount; ++index) {
            writers[index] = std::jthread([&, index] {
                paths[index] = writeNewFile(preferredPath, [&](const std::string &path) {
                    writeFileAtomically(path, std::to_string(index));
                    written.arrive_and_wait();
                });
            });
        }
        writers.clear();
        for (int index = 0; index < writerCount; ++index)
            QCOMPARE(test::readFile(paths[index]), std::to_string(index));
        QCOMPARE(test::readFile(preferredPath), "earlier");
        QVERIFY(std::set(paths.begin(), paths.end()).begin()->ends_with("/report-2.csv"));
        QCOMPARE(countEntries(directory), writerCount + 1);
    }

    void aFailedWriteNamesThePreferredPathAndLeavesNothing()
    {
        const QTemporaryDir directory;
        const std::string preferredPath = directory.filePath(QStringLiteral("report.csv")).toStdString();
        std::string reportedPath;
        try {
            writeNewFile(preferredPath, [](const std::string &path) {
                writeFileAtomically(path, "complete");
                throw Error(path, TranslatableMessage::verbatim("injected"));
            });
        } catch (const Error &error) {
            reportedPath = error.diagnostic().file;
        }
        QCOMPARE(reportedPath, preferredPath);
        QCOMPARE(countEntries(directory), 0);
    }
};

DRIFTSCOPE_TEST(AtomicFileTest)
#include "AtomicFileTest.moc"
