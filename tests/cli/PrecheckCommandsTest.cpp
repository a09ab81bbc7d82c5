// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/cli/Sandbox.h"
#include "tests/support/DumpWriter.h"
#include "tests/support/TestRegistry.h"

using namespace driftscope;
using namespace driftscope::test;

class PrecheckCommandsTest : public QObject
{
    Q_OBJECT

    /// One call of @p api that maps [1, 2] to [-1, @p result].
    static std::string writeNegation(const std::string &directory, double result, const std::string &api = "Torch.neg")
    {
        DumpWriter run({.task = "tensor"});
        run.api(api).in({tensor({2}, {1, 2})}).out({tensor({2}, {-1, result})});
        return run.write(directory);
    }

private Q_SLOTS:
    void runsBothStagesWithMsprobeFlags()
    {
        const Sandbox box;
        const std::string faulty = writeNegation(box.path("faulty"), -3);
        const std::string correct = writeNegation(box.path("correct"), -2);
        const auto faultyRun
            = box.run({"multi_acc_check", "-api_info", faulty, "-o", "npu", "-n", "4", "-d", "0", "1"});
        QCOMPARE(faultyRun.status, 1);
        QVERIFY(faultyRun.says("Torch.neg.0"));
        QCOMPARE(box.run({"-f", "pytorch", "run_ut", "-api_info", correct, "-o", "gpu", "-f"}).status, 0);

        const std::string npu = "npu/" + box.namesIn("npu").at(0);
        const std::string gpu = "gpu/" + box.namesIn("gpu").at(0);
        QCOMPARE(box.run({"api_precision_compare", "-npu", npu, "-gpu", gpu, "-o", "compared"}).status, 1);
        QCOMPARE(box.run({"api_precision_compare", "-npu", gpu, "-gpu", gpu, "-o", "compared"}).status, 0);
        QCOMPARE(box.namesIn("compared").size(), 4U);
    }

    void reportsThatNothingWasChecked()
    {
        const Sandbox box;
        QCOMPARE(box.run({"acc_check", "-api_info", writeNegation(box.path("run"), -2, "Custom.kernel")}).status, 3);
        QCOMPARE(box.run({"acc_check"}).status, 2);
        QVERIFY(box.run({"acc_check", "--help"}).says("-api_info"));
    }
};

DRIFTSCOPE_TEST(PrecheckCommandsTest)
#include "PrecheckCommandsTest.moc"
