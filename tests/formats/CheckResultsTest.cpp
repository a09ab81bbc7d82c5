// SPDX-License-Identifier: GPL-3.0-or-later

#include "tests/formats/FormatFixture.h"

using namespace driftscope;
using namespace driftscope::test;

class CheckResultsTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void reportsFailingCall_data()
    {
        QTest::addColumn<QByteArray>("passingRows");
        QTest::addColumn<QByteArray>("failingRow");
        const auto add = [](const char *name, const char *passingRows, const char *failingRow) {
            QTest::newRow(name) << QByteArray(passingRows) << QByteArray(failingRow);
        };
        add("summary",
            "\xef\xbb\xbf"
            "API name,Forward Test Success,Backward Test Success,Message\nTorch.add.0,pass, "
            "\nTorch.to.0,SKIP,SKIP,\"a\nb\"\nTorch.add.1,pass,pass\n",
            "Torch.mm.0,pass,error\n");
        add("stage 1 details",
            "API Name,Bench Dtype,DEVICE Dtype,Shape,余弦相似度,Status,Message\nTorch.add.0,a,b,\"(2, 3)\",1.0,pass,\n",
            "Torch.mm.0,a,b,\"(2,)\",0.5,warning,low\n");
        add("stage 2 details", "API Name,均方根误差比值,比对结果,比对算法,Message\nTorch.add.0,1.0,pass,标杆比对法,\n",
            "Torch.mm.0,9.0,error,标杆比对法,\n");
        add("online dispatch", "Npu Name,Bench Dtype,NPU Dtype,Shape,eb_thd,Status,Message\nadd_1,a,b,(2),0.1,True,\n",
            "Torch.mm.0,a,b,(2),0.1,False,\n");
    }

    void reportsFailingCall()
    {
        QFETCH(const QByteArray, passingRows);
        QFETCH(const QByteArray, failingRow);
        const Workspace workspace;
        VERIFY_TEXT_CONTAINS(summarizePaths(workspace.write("renamed.csv", passingRows.toStdString()), {}), "match: ");
        workspace.write("results/accuracy_checking_result_1.csv", (passingRows + failingRow).toStdString());
        VERIFY_TEXT_CONTAINS(summarizePaths(workspace.path("results"), {}), "diverged at Torch.mm.0");
    }

    void keepsColumnsOfFreeBenchmark()
    {
        const Workspace workspace;
        const std::string file
            = workspace.write("free_benchmark.csv",
                              "rank,pert_mode,stage,step,api_name,max_rel,dtype,shape,output_index\n"
                              "0,add_noise,forward,0,Torch.exp.0,0.5,torch.float16,\"[2, 3]\",\n"
                              "0,add_noise,forward,0,Torch.exp.1,symbol_flipping,torch.float16,\"[2, 3]\",\n");
        const ComparisonPtr comparison = compareDirectories(file, {});
        QCOMPARE(comparison->evaluation->findings.size(), 1U);
        QCOMPARE(comparison->evaluation->findings.front().repeats.size(), 1U);
        QCOMPARE(getCell(*comparison, "Torch.exp.0", "max_rel"), QStringLiteral("0.5"));
        QCOMPARE(getCell(*comparison, "Torch.exp.1", "max_rel"), QStringLiteral("symbol_flipping"));
        VERIFY_TEXT_CONTAINS(summarizePaths(file, file), "Open it without a second dump");
    }

    void readsFileSavedBySpreadsheet()
    {
        const Workspace workspace;
        const std::string file
            = workspace.write("FREE.CSV", "Title\r\npert_mode;api_name;max_rel\r\nadd_noise;Torch.exp.0;0,5\r\n");
        QCOMPARE(getCell(*compareDirectories(file, {}), "Torch.exp.0", "max_rel"), QStringLiteral("0.5"));
    }

    void neverPassesUncheckedRows()
    {
        const Workspace workspace;
        const auto summarizeRows = [&](const std::string &rows) {
            return summarizePaths(
                workspace.write("a.csv", "API name,Forward Test Success,Backward Test Success,Message\n" + rows), {});
        };
        VERIFY_TEXT_CONTAINS(summarizeRows("Torch.add.0,SKIP,SKIP,\n"), "inconclusive: ");
        VERIFY_TEXT_CONTAINS(summarizeRows("Torch.add.0,pass,err"), "The status \"err\"");
        VERIFY_TEXT_CONTAINS(summarizeRows("Torch.add.0,pass,pass\nTorch.add.1,pass,pass\nTorch.mm"),
                             "The row has no status");
        VERIFY_TEXT_CONTAINS(summarizeRows(""), "no records");
    }
};

DRIFTSCOPE_TEST(CheckResultsTest)
#include "CheckResultsTest.moc"
