// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonFlags.h"
#include "app/pipeline/shards/WorkerIndex.h"
#include "tests/collector/CollectorFixture.h"
#include "tests/support/ErrorMessage.h"

#include <QScopeGuard>

using namespace driftscope;
using namespace driftscope::test;

class LauncherTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

private Q_SLOTS:
    void takesSlurmsHostLayoutUnderPmi2()
    {
        const std::vector<std::pair<const char *, const char *>> variables
            = {{"PMI_RANK", "5"},     {"PMI_SIZE", "8"},      {"SLURM_PROCID", "5"},
               {"SLURM_NTASKS", "8"}, {"SLURM_LOCALID", "1"}, {"SLURM_STEP_TASKS_PER_NODE", "4(x2)"}};
        const auto restore = qScopeGuard([&] {
            for (const auto &variable : variables)
                qunsetenv(variable.first);
        });
        for (const auto &[name, value] : variables)
            qputenv(name, value);
        const WorkerIndex worker = detectWorkerIndex("auto");
        QCOMPARE(worker.indexOnHost, 1);
        QCOMPARE(worker.countOnHost, 4);
        QVERIFY(worker.spansHosts);
        qputenv("PMI_SIZE", "16"); // Another launcher inside the Slurm job.
        QVERIFY(!detectWorkerIndex("auto").spansHosts);
    }

    void readsMatrixTransformsFromConfig()
    {
        const QStringList arguments = {QStringLiteral("compare"), QStringLiteral("--config"),
                                       toQString(m_space.write("matmul.yaml", "mode: sideways"))};
        QVERIFY(captureErrorMessage([&] {
                    parseComparisonOptions(CommandLine(getComparisonFlags(), arguments));
                }).contains(u"sideways"));
    }
};

DRIFTSCOPE_TEST(LauncherTest)
#include "LauncherTest.moc"
