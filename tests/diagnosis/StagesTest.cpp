// SPDX-License-Identifier: GPL-3.0-or-later

#include "compare/diagnosis/Calibration.h"
#include "compare/diagnosis/ErrorWindow.h"
#include "compare/diagnosis/Formatting.h"
#include "tests/diagnosis/SimulatedRun.h"
#include "tests/support/Comparing.h"
#include "tests/support/ErrorMessage.h"

#include <algorithm>
#include <cmath>
#include <deque>

using namespace driftscope;
using namespace driftscope::test;

namespace {

/// The results of the first three stages for one pair of runs.
struct StageResults
{
    StageResults(const SimulatedRun &target, const SimulatedRun &bench)
        : comparison(compareRuns(target, bench))
    {
    }

    AlignedValueId findRow(std::string_view name) const { return rowNamed(*comparison, name); }

    ComparisonPtr comparison;
    TaskContext task = {};
    RuleInput ruleInput{*comparison->alignment, *comparison->measurements};
    EvaluationBuilder builder{RuleSetKind::Rounding, ruleInput, task};
    DiagnosisInput input{ruleInput, builder, getDefaultNoiseProfile(), task};
    NormalizedRuns normalization = normalizeValues(input);
    Estimation estimation = estimateErrors(input, normalization);
    Detection detection = detectAnomalies(input, normalization, estimation, {});
    DiagnosisState state{input, normalization, estimation, detection};
};

void runResidualBlocks(SimulatedRun &run, int depth)
{
    Item x = run.input({8, 32});
    for (int index = 0; index < depth; ++index)
        x = run.block(index, x);
}

} // namespace

/// Each stage of the diagnosis on its own, and the noise profile.
class StagesTest : public QObject
{
    Q_OBJECT

private Q_SLOTS:
    void normalizesErrorAndGain()
    {
        for (const char *task : {"statistics", "tensor"}) {
            SimulatedRun target({.task = task});
            SimulatedRun bench({.task = task});
            target.injectFault("Torch.tanh.0.forward", SimulatedRun::times(1.25));
            runResidualBlocks(target, 2);
            runResidualBlocks(bench, 2);
            const StageResults stages(target, bench);
            const AlignedValueId row = stages.findRow("Torch.tanh.0.forward.output.0");
            QVERIFY(std::abs(stages.normalization.values[row].error - 0.2) < 1e-4);
            QVERIFY(std::abs(stages.normalization.values[row].gain - std::log(1.25)) < 1e-4);
            const AlignedNodeId sibling
                = stages.input.alignment.rows[stages.findRow("Torch.tanh.1.forward.output.0")].pair;
            QCOMPARE(stages.normalization.relations[sibling].previousSibling, stages.input.alignment.rows[row].pair);
        }
    }

    void estimatesDoNotCompoundOverOneSidedCalls()
    {
        const auto computeThreshold = [](int oneSidedCount) {
            SimulatedRun target({.task = "statistics", .dtype = DType::BFloat16});
            SimulatedRun bench({.task = "statistics", .dtype = DType::BFloat16});
            Item x = target.linear("in", target.input({8, 32}));
            for (int index = 0; index < oneSidedCount; ++index)
                x = target.map("Torch.unknown_kernel", x, [](double value) { return -value; });
            target.linear("out", x);
            bench.linear("out", bench.linear("in", bench.input({8, 32})));
            const StageResults stages(target, bench);
            return stages.estimation.values[stages.findRow("Functional.linear.1.forward.input.0")].threshold;
        };
        QVERIFY(computeThreshold(1) > 0);
        QCOMPARE(computeThreshold(41), computeThreshold(1));
    }

    void capsEveryToleranceAndRoundingStatus()
    {
        SimulatedRun target({.task = "statistics", .dtype = DType::BFloat16, .noiseSeed = 1});
        SimulatedRun bench({.task = "statistics", .dtype = DType::BFloat16});
        target.injectFault("Functional.linear.41.forward", SimulatedRun::times(30));
        runResidualBlocks(target, 40);
        runResidualBlocks(bench, 40);
        const ComparisonPtr result = compareRuns(target, bench);
        VERIFY_FIRST_FINDING(result, WrongResult, "Functional.linear.41.forward");
        const double range = getDefaultNoiseProfile().getRange(getTraits(DType::BFloat16).unitRoundoff).forward * 1.05;
        for (const NodeEvaluation &node : result->evaluation->pairs)
            QVERIFY(node.tolerance <= range);
        for (const RowEvaluation &row : result->evaluation->rows)
            QVERIFY(row.status != Status::Rounding || row.error <= range);
    }

    void detectsAGainBelowTheErrorThreshold()
    {
        SimulatedRun target({.task = "statistics", .dtype = DType::BFloat16, .noiseSeed = 1, .noiseInRoundoffs = 3});
        SimulatedRun bench({.task = "statistics", .dtype = DType::BFloat16});
        target.injectFault("Torch.tanh.10.forward", SimulatedRun::times(1.06));
        runResidualBlocks(target, 12);
        runResidualBlocks(bench, 12);
        const StageResults stages(target, bench);
        const AlignedValueId row = stages.findRow("Torch.tanh.10.forward.output.0");
        QVERIFY(stages.normalization.values[row].error < stages.estimation.values[row].threshold);
        QCOMPARE(stages.detection.anomalies.size(), 1U);
        QCOMPARE(stages.detection.anomalies.front().row, row);
    }

    void groupsRepeatsAndRanksALargerIndependentFaultFirst()
    {
        SimulatedRun target({.task = "statistics", .noiseSeed = 1});
        SimulatedRun bench({.task = "statistics"});
        target.injectFault("Tensor.__add__.0.forward", SimulatedRun::times(1.0002));
        target.injectFault("Torch.tanh.2.forward", SimulatedRun::times(3));
        runResidualBlocks(target, 4);
        runResidualBlocks(bench, 4);
        const StageResults stages(target, bench);
        const std::vector<OriginGroup> groups = groupOrigins(stages.state);
        QCOMPARE(groups.size(), 2U);
        const Finding first = formatFinding(stages.state, groups[0].origins.front(), false);
        QCOMPARE(first.node, "Torch.tanh.2.forward");
        QCOMPARE(first.summary.toUtf8(),
                 "tanh in blocks.2 has matching inputs, and its result has a relative error of 67%.");
        QCOMPARE(formatFinding(stages.state, groups[1].origins.front(), false).node, "Tensor.__add__.0.forward");
    }

    void calibratesQuantilesFromSamples()
    {
        const NoiseKey key{NoiseCategory::Attention, NoisePass::Forward, true, false};
        std::vector<NoiseSample> samples;
        for (int index = 0; index <= 1000; ++index)
            samples.push_back({key, static_cast<float>(index), 0});
        NoiseProfile profile = getDefaultNoiseProfile();
        profile.constants.quantileLevel = 0.9;
        profile = calibrateProfile(profile, samples);
        QCOMPARE(profile.getQuantiles(key).error, 900.0);
        QCOMPARE(profile.getQuantiles(key).gain, profile.constants.minForwardQuantile);
        QCOMPARE(profile.getQuantiles({NoiseCategory::Copy}).error, profile.constants.defaultQuantile);
        QCOMPARE(replaceQuantileLines("# Header\nquantile outdated\n", profile),
                 "# Header\nquantile attention forward half statistics 1001 900.0 0.0\n");
    }

    void rejectsAnInvalidProfile()
    {
        QVERIFY(captureErrorMessage([] {
                    parseNoiseProfile("\nconstant unknown 1\n");
                }).contains(QStringLiteral("line 2")));
        QVERIFY(captureErrorMessage([] {
                    parseNoiseProfile("constant safety-factor 3\n");
                }).contains(QStringLiteral("quantile-level")));
    }

    void errorWindowMatchesASortedCopy()
    {
        std::mt19937 random(3);
        ErrorWindow window;
        std::deque<float> latest;
        for (int round = 0; round < 500; ++round) {
            latest.push_back(static_cast<float>(random() % 16));
            window.append({latest.back()});
            if (latest.size() > ErrorWindow::capacity)
                latest.pop_front();
            std::vector<float> sorted(latest.begin(), latest.end());
            std::ranges::sort(sorted);
            QCOMPARE(window.getQuantile(0.75), sorted[sorted.size() * 3 / 4]);
        }
    }
};

DRIFTSCOPE_TEST(StagesTest)
#include "StagesTest.moc"
