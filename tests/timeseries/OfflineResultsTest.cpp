// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/Export.h"
#include "exporters/columns/Columns.h"
#include "tests/support/RunDirectory.h"
#include "tests/support/TestRegistry.h"

using namespace driftscope;
using namespace driftscope::test;

class OfflineResultsTest : public QObject
{
    Q_OBJECT

    /// The header is that of msprobe 26.0.0; the rows are simulated. Each entry is "<OverFlow>,<CosineSimilarity>".
    static std::string resultFile(const std::array<const char *, 4> &results)
    {
        std::string text = "Index,OpType,NPUDump,DataType,Address,GroundTruth,DataType,Address,TensorIndex,Shape,"
                           "OverFlow,CosineSimilarity,MaxAbsoluteError,CompareFailReason\n";
        const std::array names = {"0,Data,x", "1,Conv2D,conv1", "2,Relu,relu1", "3,MatMul,fc"};
        for (std::size_t row = 0; row < names.size(); ++row) {
            text.append(names[row]).append(",float16,NaN,onnx_").append(std::to_string(row));
            text.append(",float32,NaN,op:output:0,\"[4,16]\",").append(results[row]).append(",0.25,\n");
        }
        return text;
    }

    static ComparisonReport getResult(const std::array<const char *, 4> &results)
    {
        const RunDirectory directory;
        directory.write("target/result_20270104170448.csv", resultFile(results));
        return directory.result();
    }

private Q_SLOTS:
    void theThreeChecksAreFindings()
    {
        QCOMPARE(getResult({"NO,1.0", "NO,0.9999", "NaN,NaN", "NO,0.995"}).verdict, Verdict::Match);
        QCOMPARE(getFindings(getResult({"NO,1.0", "NO,1.0", "YES,0.999", "YES,0.999"})), "overflow relu1");
        QCOMPARE(getFindings(getResult({"NO,0.5", "NO,0.4", "NO,0.4", "NO,0.3"})), "input-data x");
        QCOMPARE(getFindings(getResult({"NO,1.0", "NO,0.98", "NO,0.9", "NaN,NaN"})), "threshold conv1");
    }

    void aDipThatRecoversIsOnlyNoted()
    {
        const ComparisonReport result = getResult({"NO,1.0", "NO,0.6", "NO,0.999", "NO,0.999"});
        QCOMPARE(result.verdict, Verdict::Match);
        QVERIFY(mentions(result.diagnostics, "conv1"));
    }

    void aFileWithoutCosinesNeverPasses()
    {
        QCOMPARE(getResult({"NaN,NaN", "NaN,NaN", "NaN,NaN", "NaN,NaN"}).verdict, Verdict::Inconclusive);
    }

    void theTableKeepsTheFilesColumns()
    {
        const RunDirectory directory;
        directory.write("renamed.csv", resultFile({"NO,1.0", "YES,0.75", "NO,1.0", "NO,1.0"}));
        const ComparisonPtr comparison
            = ComparisonPipeline(ComparisonOptions{directory.path("renamed.csv")}).compare(0);
        std::map<std::string_view, std::string> cells;
        for (const Column &column : getColumns(*comparison)) {
            Cell cell;
            column.read(*comparison, AlignedValueId(1), cell);
            cells[column.header] = cell.toString();
        }
        QCOMPARE(cells["NPU Name"], "conv1.output.0");
        QCOMPARE(cells["Bench Name"], "onnx_1.output.0");
        QCOMPARE(cells["Bench Dtype"], "float32");
        QCOMPARE(cells["CosineSimilarity"], "0.75");
        QCOMPARE(cells["MaxAbsoluteError"], "0.25");
        QCOMPARE(cells["OverFlow"], "YES");
        QCOMPARE(cells["Result"], "error");
    }

    void spreadsheetFormsReadTheSame()
    {
        const RunDirectory directory;
        directory.write("target/result.csv",
                        "\xEF\xBB\xBFResults;;\r\nINDEX;npudump;Cosine Similarity\r\n;;\r\n0;a;1\r\n1;b;0,5\r\n");
        QCOMPARE(getFindings(directory.result()), "threshold b");
        directory.write("target/result.csv", "Index,NPUDump,CosineSimilarity\n0,a,99%\n");
        QVERIFY(directory.refusal().contains(u"\"99%\" is not a number"));
        directory.write("target/result.csv", "Index,NPUDump,CosineSimilarity\n0,a,0.6\n1,b,0.6\n,Total,1.2\n");
        QVERIFY(directory.refusal().contains(u"Row 4: The Index"));
    }

    void reportsMayLieBesideTheFile()
    {
        const RunDirectory directory;
        directory.write("target/result.csv", resultFile({"NO,1.0", "NO,0.5", "NO,0.5", "NO,0.5"}));
        const ExportedRun exported
            = exportRun(ComparisonPipeline(directory.request()), {Format::Drift}, directory.path("target/output"));
        const ComparisonPipeline saved(ComparisonOptions{exported.files.at(0)});
        QCOMPARE(getFindings(saved.withRules(RuleSetKind::Exact).compareAll()), "threshold conv1");
    }

    void aResultTakesNoBench()
    {
        const RunDirectory directory;
        for (const char *file : {"target/result.csv", "bench/result.csv"})
            directory.write(file, resultFile({"NO,1.0", "NO,1.0", "NO,1.0", "NO,1.0"}));
        QVERIFY(directory.refusal().contains(u"contains both runs"));
    }
};

DRIFTSCOPE_TEST(OfflineResultsTest)
#include "OfflineResultsTest.moc"
