// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/NextSteps.h"
#include "tests/reports/ReportFixture.h"
#include "tests/support/ErrorMessage.h"
#include "tests/support/ShiftedCalls.h"
#include "tests/support/SmallNetwork.h"

using namespace driftscope;
using namespace driftscope::test;

class DebugArtifactsTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    ComparisonPtr faultyNetwork(const std::string &task)
    {
        return compareDirectories(
            SmallNetwork{.task = task, .faultyLayer = 1}.write(m_space.path(task + "/t/step4/rank2")),
            SmallNetwork{.task = task}.write(m_space.path(task + "/b/step4/rank2")));
    }

private Q_SLOTS:
    void theConfigDumpsJustTheRegion()
    {
        const auto result = faultyNetwork("statistics");
        writeDumpConfig(*result, result->evaluation->findings.at(0), m_space.path("config.json"));
        const auto config = QJsonDocument::fromJson(QByteArray::fromStdString(readFile(m_space.path("config.json"))));
        QCOMPARE(config[u"task"].toString(), u"tensor");
        QCOMPARE(config[u"step"].toArray(), QJsonArray{4});
        QCOMPARE(config[u"rank"].toArray(), QJsonArray{2});
        const QJsonArray names = config[u"tensor"][u"list"].toArray();
        QVERIFY(names.contains(QStringLiteral("Torch.matmul.1.forward")));
        QVERIFY(names.contains(QStringLiteral("Torch.tanh.0.forward")));
        QVERIFY(!names.contains(QStringLiteral("Torch.matmul.2.forward")));
        QVERIFY(!needsBenchDumpConfig(*result, result->evaluation->findings.at(0)));
    }

    void runsThatNumberTheirCallsDifferentlyGetSeparateConfigs()
    {
        const ComparisonPtr result = m_space.compare(makeRunWithShiftedCalls(true), makeRunWithShiftedCalls(false));
        const Finding &finding = result->evaluation->findings.at(0);
        QCOMPARE(finding.node, "Torch.tanh.3.forward");
        QVERIFY(needsBenchDumpConfig(*result, finding));
        const auto listCalls = [&](RunSide side) {
            writeDumpConfig(*result, finding, m_space.path("side.json"), "{}", side);
            const auto config = QJsonDocument::fromJson(QByteArray::fromStdString(readFile(m_space.path("side.json"))));
            return config[u"tensor"][u"list"].toVariant().toStringList().filter(u"Torch.").join(u' ');
        };
        QCOMPARE(listCalls(RunSide::Target), u"Torch.tanh.2.forward Torch.tanh.3.forward");
        QCOMPARE(listCalls(RunSide::Bench), u"Torch.tanh.1.forward Torch.tanh.2.forward");
    }

    void aReplayNeedsSavedInputs()
    {
        const auto result = faultyNetwork("statistics");
        const QString refusal = captureErrorMessage(
            [&] { writeNextReplayScript(*result, result->evaluation->findings.at(0), m_space.path("no.py")); });
        QVERIFY(refusal.contains(u"were not saved"));
    }

    void usersTextIsOnlyDataInAReplayScript()
    {
        if (!pythonHas("ast"))
            QSKIP("Python is not installed.");
        const auto result = awkwardComparison(m_space);
        writeNextReplayScript(*result, result->evaluation->findings.at(0), m_space.path("replay.py"));
        // literal_eval() refuses anything but literals.
        const QJsonDocument constants = askPython(R"py(
import ast, json, sys
tree = ast.parse(open(sys.argv[1], "rb").read())
names = [(getattr(line, "target", None) or line.targets[0], line.value) for line in tree.body
         if isinstance(line, (ast.Assign, ast.AnnAssign))]
print(json.dumps({name.id: ast.literal_eval(value) for name, value in names if name.id.isupper()}))
)py",
                                                  m_space.path("replay.py"));
        QCOMPARE(constants[u"FUNCTIONS"][0].toString(), u"torch.tanh");
        qsizetype position = 1;
        for (const std::string &text : activeTexts())
            QCOMPARE(constants[u"POSITIONAL"][position++][2].toString(), toQString(text));
    }
};

DRIFTSCOPE_TEST(DebugArtifactsTest)
#include "DebugArtifactsTest.moc"
