// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/precheck/PrecisionComparison.h"

#include "tests/support/Comparing.h"
#include "tests/support/ErrorMessage.h"

#include <cmath>

using namespace driftscope;
using namespace driftscope::precheck;
using namespace driftscope::test;

class PrecisionComparisonTest : public QObject
{
    Q_OBJECT

    Workspace m_workspace;

    /// A float32 row as msprobe 26.2 writes it, with one value for its absolute and relative errors.
    static DetailRow makeRow(const std::string &call, double error, CheckStatus status = CheckStatus::Pass)
    {
        DetailRow row{call + ".forward.output.0", "torch.float64", "torch.float32", "(4,)", {}, status, "first\nstage"};
        row.metrics[Metric::Cosine] = 1;
        for (const Metric metric : {Metric::RootMeanSquareError, Metric::MaxRelativeError, Metric::MeanRelativeError})
            row.metrics[metric] = error;
        return row;
    }

    std::string writeRows(const std::string &name, const std::vector<DetailRow> &rows) const
    {
        std::string csv = formatDetailsHeader();
        for (const DetailRow &row : rows)
            appendDetailRow(csv, row);
        return m_workspace.write(name, csv);
    }

    CheckStatus compareRows(const DetailRow &npu, const std::vector<DetailRow> &gpu) const
    {
        return comparePrecision(writeRows("npu.csv", {npu}), writeRows("gpu.csv", gpu), m_workspace.path("output"))
            .calls.at(0)
            .forward;
    }

private Q_SLOTS:
    void appliesTheLimitsOfTheOperator()
    {
        QCOMPARE(compareRows(makeRow("Torch.tanh.0", 1.5e-3), {makeRow("Torch.tanh.0", 1e-3)}), CheckStatus::Pass);
        QCOMPARE(compareRows(makeRow("Torch.tanh.0", 2.5e-3), {makeRow("Torch.tanh.0", 1e-3)}), CheckStatus::Error);
        QCOMPARE(compareRows(makeRow("Functional.gelu.0", 1.5e-3), {makeRow("Functional.gelu.0", 1e-3)}),
                 CheckStatus::Error);
    }

    void detectsFloat32ErrorBelowTheRatioFloor()
    {
        QCOMPARE(compareRows(makeRow("Torch.tanh.0", 3e-5), {makeRow("Torch.tanh.0", 3e-8)}), CheckStatus::Error);
        QCOMPARE(compareRows(makeRow("Torch.tanh.0", 9e-7), {makeRow("Torch.tanh.0", 3e-8)}), CheckStatus::Pass);
    }

    void detectsNanThatTheMetricsExclude()
    {
        DetailRow npu = makeRow("Torch.tanh.0", 1e-8);
        npu.metrics[Metric::Cosine] = std::nan("");
        QCOMPARE(compareRows(npu, {makeRow("Torch.tanh.0", 1e-8)}), CheckStatus::Error);
        QCOMPARE(compareRows(npu, {npu}), CheckStatus::Pass);
    }

    void keepsCallsThatTheGpuFileLacks()
    {
        QCOMPARE(compareRows(makeRow("Torch.tanh.0", 1, CheckStatus::Error), {}), CheckStatus::Error);
        QCOMPARE(compareRows(makeRow("Torch.tanh.0", 0), {}), CheckStatus::Skip);
    }

    void neverPassesARowWithoutMetrics()
    {
        DetailRow npu = makeRow("Torch.tanh.0", 0, CheckStatus::Error);
        npu.metrics = {};
        QCOMPARE(compareRows(npu, {makeRow("Torch.tanh.0", 0)}), CheckStatus::Error);
    }

    void defersToTheBoundOfARecomputedRow()
    {
        DetailRow npu = makeRow("Torch.tanh.0", 1e-3);
        npu.metrics[Metric::NonFiniteErrorRate] = 0;
        QCOMPARE(compareRows(npu, {makeRow("Torch.tanh.0", 1e-4)}), CheckStatus::Warning);
        npu.status = CheckStatus::Error;
        QCOMPARE(compareRows(npu, {npu}), CheckStatus::Error);
    }

    void ignoresSmallValueRatesWithDifferentTolerances()
    {
        DetailRow gpu = makeRow("Torch.tanh.0", 1e-3);
        gpu.deviceDType = "torch.bfloat16";
        DetailRow npu = gpu;
        npu.metrics[Metric::SmallValueErrorRate] = 1;
        QCOMPARE(compareRows(npu, {gpu}), CheckStatus::Error);
        gpu.metrics[Metric::NonFiniteErrorRate] = 0;
        QCOMPARE(compareRows(npu, {gpu}), CheckStatus::Pass);
    }

    void selectsTheStandardByTheRecordedMetrics()
    {
        const auto compareMetric = [&](Metric metric, double value) {
            DetailRow row = makeRow("Torch.mm.0", 0);
            row.deviceDType = "torch.float16";
            row.metrics = {};
            row.metrics[metric] = 0;
            DetailRow npu = row;
            npu.metrics[metric] = value;
            return compareRows(npu, {row});
        };
        for (const Metric metric : {Metric::MismatchRate, Metric::RelativeErrorRate, Metric::UlpErrorRate}) {
            QCOMPARE(compareMetric(metric, 0), CheckStatus::Pass);
            QCOMPARE(compareMetric(metric, 0.01), CheckStatus::Error);
        }
        QCOMPARE(compareMetric(Metric::ThousandthShare, 0.9995), CheckStatus::Pass);
        QCOMPARE(compareMetric(Metric::ThousandthShare, 0.99), CheckStatus::Error);
    }

    void rejectsInvalidFiles()
    {
        const DetailRow row = makeRow("Torch.tanh.0", 0);
        QVERIFY(captureErrorMessage([&] { compareRows(row, {row, row}); }).contains(u"gpu.csv: More than one row"));
        const std::string resultFile = m_workspace.write("result.csv", formatResultTable("API name", {}));
        QVERIFY(captureErrorMessage([&] {
                    comparePrecision(resultFile, resultFile, m_workspace.path("output"));
                }).contains(u"DEVICE Dtype"));
    }

    void namesTheFailedCriterionInTheLanguageOfTheMessage()
    {
        const PrecheckReport report
            = comparePrecision(writeRows("npu.csv", {makeRow("Torch.tanh.0", 2.5e-3)}),
                               writeRows("gpu.csv", {makeRow("Torch.tanh.0", 1e-3)}), m_workspace.path("output"));
        QCOMPARE(report.calls.at(0).message,
                 "The ratio of the root mean square errors is outside its limit. "
                 "The ratio of the mean relative errors is outside its limit.");
    }
};

DRIFTSCOPE_TEST(PrecisionComparisonTest)
#include "PrecisionComparisonTest.moc"
