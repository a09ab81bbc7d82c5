// SPDX-License-Identifier: GPL-3.0-or-later

#include "exporters/Reports.h"
#include "tests/reports/ReportFixture.h"
#include "tests/support/ErrorMessage.h"

#include <QDir>

#include <csignal>
#include <filesystem>
#include <sys/fsuid.h>
#include <sys/resource.h>

using namespace driftscope;
using namespace driftscope::test;

class FailedWritesTest : public QObject
{
    Q_OBJECT

    Workspace m_space;
    ComparisonPtr m_result;
    std::string m_file;

    void write(const std::string &file, const TaskContext &task = {}) const
    {
        QFETCH_GLOBAL(QString, format);
        if (format == u"csv")
            writeCsv(*m_result, file, task);
        else if (format == u"xlsx")
            writeXlsx(*m_result, file, task);
        else
            writeHtml(*m_result, file, task);
    }

    bool holdsOnlyTheEarlierReport() const
    {
        return readFile(m_file) == "earlier"
            && QDir(toQString(m_space.path("out"))).entryList(QDir::Files | QDir::Hidden).size() == 1;
    }

private Q_SLOTS:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("format");
        for (const char *format : {"csv", "xlsx", "html"})
            QTest::newRow(format) << QString::fromLatin1(format);
    }

    void initTestCase() { m_result = awkwardComparison(m_space); }
    void init() { m_file = m_space.write("out/report", "earlier"); }

    /// A limit on file size fails a write part-way, as a full disk does.
    void aFullDiskLeavesFilesUnchanged()
    {
        write(m_space.path("whole"));
        const std::size_t size = readFile(m_space.path("whole")).size();
        for (const std::size_t room : {std::size_t(0), size / 4, size / 2, size - 100}) {
            rlimit unlimited = {};
            getrlimit(RLIMIT_FSIZE, &unlimited);
            const rlimit tight = {room, unlimited.rlim_max};
            const auto handler = std::signal(SIGXFSZ, SIG_IGN);
            setrlimit(RLIMIT_FSIZE, &tight);
            const QString refusal = captureErrorMessage([&] { write(m_file); });
            setrlimit(RLIMIT_FSIZE, &unlimited);
            std::signal(SIGXFSZ, handler);
            QVERIFY2(refusal.startsWith(toQString(m_file)) && refusal.contains(u"too large"), qPrintable(refusal));
            QVERIFY(holdsOnlyTheEarlierReport());
        }
    }

    void anUnwritableDirectoryLeavesFilesUnchanged()
    {
        namespace fs = std::filesystem;
        fs::permissions(m_space.path("out"), fs::perms::owner_read | fs::perms::owner_exec);
        constexpr uid_t nobody = 65534;
        const int user = setfsuid(nobody); // Root ignores permissions. For other users this does nothing.
        const QString refusal = captureErrorMessage([&] { write(m_file); });
        setfsuid(user);
        fs::permissions(m_space.path("out"), fs::perms::owner_all);
        QVERIFY2(refusal.startsWith(toQString(m_file)) && refusal.contains(u"Permission denied"), qPrintable(refusal));
        QVERIFY(holdsOnlyTheEarlierReport());
    }

    void aMissingDirectoryOrADirectoryAtThePathIsNamed()
    {
        QVERIFY(captureErrorMessage([&] { write(m_space.path("absent/report")); }).contains(u"absent/report: "));
        QVERIFY(captureErrorMessage([&] { write(m_space.path("out")); }).contains(u"is a directory"));
    }

    void cancellingLeavesFilesUnchanged()
    {
        std::stop_source stop;
        stop.request_stop();
        QVERIFY_THROWS_EXCEPTION(CancelledError, write(m_file, {stop.get_token()}));
        QVERIFY(holdsOnlyTheEarlierReport());
    }
};

DRIFTSCOPE_TEST(FailedWritesTest)
#include "FailedWritesTest.moc"
