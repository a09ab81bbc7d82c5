// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/cli/Sandbox.h"
#include "tests/support/SmallNetwork.h"
#include "tests/support/TestRegistry.h"

#include <array>
#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <map>

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace driftscope::test;

namespace {

constexpr int setupDeniedStatus = 77;

/// Makes the calling process see a file system without O_TMPFILE, on which hard links fail with @p linkAction.
void restrictFileSystem(std::uint32_t linkAction)
{
#ifdef SYS_link
    constexpr std::uint32_t linkCall = SYS_link;
#else
    constexpr std::uint32_t linkCall = SYS_linkat;
#endif
    std::array<sock_filter, 9> instructions = {{
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, linkCall, 1, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_linkat, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, linkAction),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_openat, 0, 3),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args) + 2 * sizeof(std::uint64_t)),
        BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, O_TMPFILE & ~O_DIRECTORY, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EOPNOTSUPP),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    }};
    const sock_fprog program{instructions.size(), instructions.data()};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 || prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        _exit(setupDeniedStatus);
}

/// Covers /proc in a private mount namespace of the calling process.
void hideProc()
{
    if (unshare(CLONE_NEWNS) != 0 || mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) != 0
        || mount("none", "/proc", "tmpfs", 0, nullptr) != 0)
        _exit(setupDeniedStatus);
}

} // namespace

class ConcurrentReportsTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void eightRunsLeaveEightReportsInEveryFormat_data()
    {
        QTest::addColumn<QString>("system");
        for (const char *name : {"default", "without O_TMPFILE", "without hard links", "without /proc"})
            QTest::newRow(name) << QString::fromLatin1(name);
    }

    void eightRunsLeaveEightReportsInEveryFormat()
    {
        constexpr std::size_t runCount = 8;
        QFETCH(QString, system);
        Sandbox box;
        if (system == u"without O_TMPFILE")
            box.setChildSetup([] { restrictFileSystem(SECCOMP_RET_ALLOW); });
        if (system == u"without hard links")
            box.setChildSetup([] { restrictFileSystem(SECCOMP_RET_ERRNO | EPERM); });
        if (system == u"without /proc") {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
            QSKIP("The sanitizers need /proc.");
#endif
            box.setChildSetup(hideProc);
        }
        for (const char *side : {"target", "bench"})
            SmallNetwork().writeRun(box.path(side), {0});

        std::vector<std::unique_ptr<QProcess>> processes(runCount);
        for (std::unique_ptr<QProcess> &process : processes)
            process = box.start({"compare", "-tp", "target", "-gp", "bench", "--format", "xlsx,csv,html,drift"});
        std::vector<Outcome> outcomes;
        outcomes.reserve(runCount);
        for (const std::unique_ptr<QProcess> &process : processes)
            outcomes.push_back(Sandbox::finish(*process));
        if (processes.front()->exitCode() == setupDeniedStatus)
            QSKIP("This process may not restrict its child processes.");
        for (std::size_t index = 0; index < runCount; ++index)
            QVERIFY2(processes[index]->exitCode() == 0, outcomes[index].err.c_str());

        std::map<std::string, std::size_t> countByExtension;
        for (const std::string &name : box.namesIn("output")) {
            ++countByExtension[std::filesystem::path(name).extension()];
            QVERIFY2(!box.readFile("output/" + name).empty(), name.c_str());
        }
        const std::map<std::string, std::size_t> expected
            = {{".csv", runCount}, {".drift", runCount}, {".html", runCount}, {".xlsx", runCount}};
        QVERIFY(countByExtension == expected);
    }
};

DRIFTSCOPE_TEST(ConcurrentReportsTest)
#include "ConcurrentReportsTest.moc"
