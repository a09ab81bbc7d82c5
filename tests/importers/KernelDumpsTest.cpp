// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/metrics/MissingStatistics.h"
#include "importers/tensors/TensorFiles.h"
#include "model/Names.h"
#include "tests/importers/ImportFixture.h"
#include "tests/support/DumpFiles.h"

#include <cmath>

using namespace driftscope;
using namespace driftscope::test;

class KernelDumpsTest : public QObject
{
    Q_OBJECT

    static Dump fromRows(const std::string &rows)
    {
        const DumpDirectory directory;
        writeFile(directory.path("rank_0/Net/0/0/statistic.csv"),
                  "Op Type,Op Name,Task ID,Stream ID,Timestamp,IO,Slot,Data Size,Data Type,Shape,Max Value,Min Value,"
                  "L2Norm Value\n"
                      + rows);
        return directory.read();
    }

    static std::string row(const std::string &name, int time, const std::string &slot = "output,0")
    {
        return "Op," + name + ",0,0," + std::to_string(time) + ',' + slot + ",24,float32,\"(2,3)\",2.5,nan,null,\n";
    }

private Q_SLOTS:
    void rowsGatherIntoCallsInTimeOrder()
    {
        const Dump dump
            = fromRows(row("Default_B-op0", 5) + row("Default_A-op0", 3) + row("Default_A-op0", 2, "input,10")
                       + row("Default_A-op0", 2, "input,2") + row("Default_A-op0", 7));
        QCOMPARE(executionOrder(dump), "Default_A-op0 Default_B-op0 Default_A-op0.1");
        QCOMPARE(formatRowName(dump, ValueId(1)), "Default_A-op0.input.10");
        const Value &value = dump.values.front();
        QCOMPARE(value.dtype, DType::Float32);
        QCOMPARE(dump.shapes[value.shape].text, "[2, 3]");
        QVERIFY(value.statistic(Statistic::Max) == 2.5 && std::isnan(value.statistic(Statistic::Min).value()));
        QVERIFY(!value.statistic(Statistic::Mean) && !value.statistic(Statistic::Norm));
        QVERIFY(dump.diagnostics.empty());
    }

    void scopesMakeTheTree()
    {
        const std::string first = "Default_net-Net__loss_fn-_Wrap_q_proj-Dense_MatMul-op0";
        const std::string gradient = "Gradients_Default_net-Net_Grad_MatMul_MatMul-op1";
        const Dump dump = fromRows(row(first, 1) + row("Expand__Muls_Mul-op0", 2)
                                   + row("Default/net-Net/head-My_Head/Add-op0", 3) + row(gradient, 4));
        QCOMPARE(dump.getModulePath(dump.findNode(first)), "net._loss_fn.q_proj");
        QCOMPARE(getParent(dump, "Expand__Muls_Mul-op0"), "Default/net-Net");
        QCOMPARE(getParent(dump, "Default/net-Net/head-My_Head"), "Default/net-Net");
        QCOMPARE(getParent(dump, gradient), "Gradients/net-Net");
        QCOMPARE(nodeNamed(dump, gradient).direction, Direction::Backward);
    }

    void aTruncatedRowIsLostData()
    {
        const Dump dump = fromRows(row("Default_A-op0", 1) + "Op,Default_B-op0,0,0,2,output,0,24,flo");
        QCOMPARE(dump.nodes.size(), 1U);
        QVERIFY(reports(dump.diagnostics, Severity::Error, "Truncated rows"));
    }

    void tensorDirectoriesArePooledAndSummarised()
    {
        const DumpDirectory directory;
        const std::string net = directory.path("v1.2/rank_0/Net/");
        writeFile(net + "0/0/Add.Default_Add-op0.0.0.100.input.0.DefaultFormat.npy", npyBytes(tensor({2}, {3, -4})));
        writeFile(net + "1/0/123.npy", npyBytes(tensor({2}, {1, NAN})));
        writeFile(net + "1/0/mapping.csv", "123.npy,Mul.Default_Mul-op0.0.0.200.output.0.DefaultFormat.Float32.npy\n");
        Dump dump = directory.read();
        addMissingStatistics(dump, TensorFiles());
        QCOMPARE(dump.mode, DumpMode::Tensor);
        QCOMPARE(executionOrder(dump), "Default_Add-op0 Default_Mul-op0");
        QVERIFY((dump.values.front().statistics == std::array{3.0, -4.0, -0.5, 5.0}));
        QVERIFY(std::isnan(dump.values.back().statistic(Statistic::Max).value()));
        QVERIFY(dump.diagnostics.empty());

        writeFile(net + "1/0/456.npy", "");
        writeFile(net + "0/0/Add.Default_Add-op0.0.0.101.output.0.ND.bfloat16", "raw");
        QVERIFY(reports(directory.read().diagnostics, Severity::Error, "not in mapping.csv"));
        QVERIFY(reports(directory.read().diagnostics, Severity::Error, "not in NumPy's format"));
    }
};

DRIFTSCOPE_TEST(KernelDumpsTest)
#include "KernelDumpsTest.moc"
