// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/Export.h"
#include "model/ReportedResult.h"
#include "model/TimeSeries.h"
#include "tests/support/Files.h"
#include "tests/support/TestRegistry.h"

#include <QTemporaryDir>

#include <cmath>

using namespace driftscope;

/// version1.drift must open in every release, and is never written again. It holds two steps on two ranks of a
/// simulated three-layer network, whose second product is three times too large on rank 1 in step 1.
class Version1Test : public QObject
{
    Q_OBJECT

    static ComparisonPipeline open()
    {
        return ComparisonPipeline({.target = DRIFTSCOPE_SOURCE_DIR "/tests/storage/version1.drift"});
    }

private Q_SLOTS:
    void theConclusionIsRead()
    {
        const ComparisonReportPtr result = open().savedResult();
        QCOMPARE(result->verdict, Verdict::Diverged);
        QCOMPARE(result->dumpPairs.size(), 4U);
        QCOMPARE(result->coverage.pairedNodes, 40U);
        const Finding &finding = result->findings.at(0).finding;
        QCOMPARE(finding.node, "Torch.matmul.1.forward");
        QVERIFY(finding.step == 1 && finding.rank == 1);
        QCOMPARE(finding.targetSource.line, 7);
    }

    void everyDumpPairIsReadWithItsMetrics()
    {
        const QTemporaryDir directory;
        const ComparisonPipeline run = open();
        const ExportedRun exported = exportRun(run, {Format::Csv}, directory.path().toStdString());
        QCOMPARE(exported.files.size(), 4U);
        QVERIFY(test::readFile(exported.files.back()).contains(",origin,0.66666"));
        QCOMPARE(run.compare(3)->target().getModulePath(NodeId(0)), "layers.0");
    }

    void itCanBeReevaluated()
    {
        const ComparisonReport result = open().withRules(RuleSetKind::Exact).compareAll();
        QCOMPARE(result.findings.at(0).finding.node, "Torch.matmul.1.forward");
    }

    /// Simulated: three gradients over 30 steps, with a baseline run. One doubles in the target from step 20 on.
    void readsTimeSeriesOfBothSidesAndBaseline()
    {
        const ComparisonPipeline pipeline({.target = DRIFTSCOPE_SOURCE_DIR "/tests/storage/version1-monitor.drift"});
        QVERIFY(pipeline.dumpPairs().front().target.front().isTimeSeries);
        const ComparisonPtr comparison = pipeline.compare(0);
        QVERIFY(comparison->timeSeries && comparison->baseline && comparison->baseline->timeSeries);
        const auto getNorm
            = [](const TimeSeriesTable &series) { return series.tracks[ValueId(1)].of(Quantity::Norm).at(20); };
        QCOMPARE(comparison->timeSeries->target->steps.size(), 30U);
        QCOMPARE(getNorm(*comparison->timeSeries->target), 4.167331F);
        QCOMPARE(getNorm(*comparison->timeSeries->bench), 2.083666F);
        QVERIFY(std::abs(getNorm(*comparison->baseline->timeSeries->target) - 2.083666F) < 0.003F);

        const Finding finding = pipeline.withRules(RuleSetKind::Msprobe).compareAll().findings.at(0).finding;
        QCOMPARE(finding.node, "grad_reduced/layers.1.weight");
        QCOMPARE(finding.step, 20);
    }

    /// Simulated: four operators, whose cosine drops to 0.5 at the second.
    void readsOfflineResults()
    {
        const ComparisonPipeline pipeline({.target = DRIFTSCOPE_SOURCE_DIR "/tests/storage/version1-offline.drift"});
        const ComparisonPtr comparison = pipeline.compare(0);
        QVERIFY(comparison->reportedResults && !comparison->timeSeries);
        QCOMPARE(comparison->reportedResults->rows.size(), 4U);
        const ReportedResult &row = comparison->reportedResults->rows[ValueId(1)];
        QCOMPARE(row.cosine(), 0.5);
        QCOMPARE(comparison->target().strings[row.benchName], "onnx_1");
        QCOMPARE(pipeline.withRules(RuleSetKind::Exact).compareAll().findings.at(0).finding.node, "conv1");
    }
};

DRIFTSCOPE_TEST(Version1Test)
#include "Version1Test.moc"
