// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/NextSteps.h"
#include "tests/collector/CollectorFixture.h"
#include "tests/support/Arithmetic.h"
#include "tests/support/ErrorMessage.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

using namespace driftscope;
using namespace driftscope::test;

class NextStepsTest : public QObject
{
    Q_OBJECT

    Workspace m_space;

    static DumpWriter makeGradientRun(double gain)
    {
        DumpWriter run;
        const Item input = randomTensor({4, 4}, 1);
        const Call &module = run.module("fc", "Linear")
                                 .in({input})
                                 .parameter("weight", randomTensor({4, 4}, 2))
                                 .out({randomTensor({4, 4}, 3)});
        run.gradient(module).parameter("weight", scaled(randomTensor({4, 4}, 4), gain));
        run.backward(module).in({randomTensor({4, 4}, 5)}).out({randomTensor({4, 4}, 6)});
        return run;
    }

    /// The script for the one call of @p run.
    QString writeScript(const DumpWriter &run)
    {
        const ComparisonPtr comparison = m_space.compare(run, run);
        Finding finding;
        finding.pair = AlignedNodeId(0);
        writeNextReplayScript(*comparison, finding, m_space.path("replay.py"));
        return toQString(readFile(m_space.path("replay.py"))).replace(u'\'', u'"');
    }

private Q_SLOTS:
    void keepsGradientsAndSlicesInTheConfiguration()
    {
        m_space.write(
            "run/config.json",
            R"({"task": "statistics", "dump_path": "./dump/", "statistics": {"slice": [{"dim": 0, "end": 2}], "request_id": "r7", "summary_mode": "md5"}})");
        const ComparisonPtr comparison
            = compareDirectories(makeGradientRun(2).write(m_space.path("run/dump/step0/rank0")),
                                 makeGradientRun(1).write(m_space.path("bench/step0/rank0")));
        Finding finding;
        finding.pair
            = comparison->alignment->pairOfTarget[comparison->target().findNode("Module.fc.Linear.parameters_grad.0")];
        writeNextDumpConfig(*comparison, finding, m_space.path("next.json"));
        const QJsonObject options
            = QJsonDocument::fromJson(QByteArray::fromStdString(readFile(m_space.path("next.json"))))[u"tensor"]
                  .toObject();
        QVERIFY(options[u"list"].toArray().contains(QStringLiteral("Module.fc.Linear.backward.0")));
        QCOMPARE(options[u"request_id"].toString(), u"r7");
        QCOMPARE(options[u"slice"][0][u"end"].toInt(), 2);
        QVERIFY(!options.contains(u"summary_mode"));
        QVERIFY(captureErrorMessage([&] {
                    writeNextDumpConfig(*comparison, finding, m_space.path("next.json"),
                                        m_space.write("model.json", "[1]"));
                }).contains(u"config.json"));
    }

    void keepsTheGradientsOfAModuleWithAFinding()
    {
        const ComparisonPtr comparison = m_space.compare(makeGradientRun(1), makeGradientRun(1));
        Finding finding;
        finding.pair = comparison->alignment->pairOfTarget[comparison->target().findNode("Module.fc.Linear.forward.0")];
        writeNextDumpConfig(*comparison, finding, m_space.path("module.json"));
        const std::string config = readFile(m_space.path("module.json"));
        QVERIFY(config.contains("\"Module.fc.Linear.backward.0\""));
        QVERIFY(config.contains("\"Module.fc.Linear\""));
    }

    void replaysTheFunctionThatWasCalled()
    {
        const Item input = randomTensor({4, 4}, 1);
        const auto writeCall = [&](const std::string &name, const std::string &code) {
            DumpWriter run({.task = "tensor", .level = "L1"});
            run.api(name).in({input, 2}).out({input}).at("model.py", 1, code);
            return writeScript(run);
        };
        QVERIFY(writeCall("Torch.norm", "y = torch.linalg.norm(x, 2)").contains(uR"(= ["torch.linalg.norm")"));
        QVERIFY(writeCall("Torch.norm", "y = torch.norm(x, 2)").contains(uR"(= ["torch.norm")"));
        QVERIFY(writeCall("Torch.cross", "y = torch.linalg.cross(x, x)").contains(uR"(= ["torch.linalg.cross")"));
        QVERIFY(writeCall("MindSpeed.npu_gmm", "").contains(uR"("mindspeed.ops.gmm.npu_gmm")"));

        DumpWriter run({.task = "tensor", .level = "L1"});
        run.api("NPU._npu_paged_attention").keyword("query", input).keyword("out", input).out({nullptr});
        QVERIFY(writeScript(run).contains(uR"(WRITTEN: list[str] = ["out")"));
    }
};

DRIFTSCOPE_TEST(NextStepsTest)
#include "NextStepsTest.moc"
