// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/Export.h"
#include "model/TimeSeries.h"
#include "tests/support/RunDirectory.h"
#include "tests/support/TestRegistry.h"

#include <algorithm>
#include <cmath>
#include <format>

using namespace driftscope;
using namespace driftscope::test;

class TrendRulesTest : public QObject
{
    Q_OBJECT

    using NodeLocation = MonitoredRun::NodeLocation;

    static constexpr std::pair bfloat16Noise = {2e-3, 1e-2};

    /// Layer 3 computes @p factor too much from step 120 to @p lastStep, which reaches all that follows it.
    static MonitoredRun withFault(double factor, int lastStep = 1000)
    {
        return {.rounding = bfloat16Noise, .fault = [=](const NodeLocation &location) {
                    const bool isReached
                        = location.metric == "actv" ? location.layer >= 3 : location.metric != "param_origin";
                    return isReached && location.step >= 120 && location.step <= lastStep ? factor : 1;
                }};
    }

    /// A float16 run whose @p scaledMetrics are 64 times too large, and from step 100 on a quarter of the bench's.
    static MonitoredRun withLossScale(const std::vector<std::string_view> &scaledMetrics, double layerFactor = 1)
    {
        return {.rounding = bfloat16Noise, .dtype = "torch.float16", .fault = [=](const NodeLocation &location) {
                    if (!std::ranges::contains(scaledMetrics, location.metric))
                        return 1.0;
                    return (location.step < 100 ? 64 : 0.25)
                        * (location.layer == 5 && location.step >= 120 ? layerFactor : 1);
                }};
    }

    /// Writes a state that doubles in each of 6 steps, with either collector. The update of @p faultyStep is wrong.
    static void writeOptimizerState(const RunDirectory &directory, const std::string &run, bool isAfterUpdate,
                                    int faultyStep = -1)
    {
        std::string text = isAfterUpdate ? "vpp_stage,step,module_name,scope,norm\n" : "vpp_stage,name,step,norm\n";
        for (int step = 0; step < 6; ++step) {
            const int update = isAfterUpdate ? step : step - 1;
            const double norm = std::ldexp(update == faultyStep && update >= 0 ? 3.0 : 1.0, update);
            text += isAfterUpdate ? std::format("-1,{},fc.weight.exp_avg,exp_avg,{:f}\n", step, norm)
                                  : std::format("0,fc.weight,{},{:f}\n", step, norm);
        }
        directory.write(
            run + (isAfterUpdate ? "/rank_0/optimizer_step0-5.csv" : "/Jan05_01-00-16-rank0-c2df2238/exp_avg_0-5.csv"),
            text);
    }

private Q_SLOTS:
    void optimizerStateIsComparedAcrossCollectors()
    {
        for (const bool isTargetAfterUpdate : {false, true}) {
            const RunDirectory directory;
            writeOptimizerState(directory, "bench", !isTargetAfterUpdate);
            writeOptimizerState(directory, "target", isTargetAfterUpdate);
            QCOMPARE(directory.result().verdict, Verdict::Match);
            QVERIFY(mentions(directory.result().diagnostics, "read from the next step"));
            writeOptimizerState(directory, "target", isTargetAfterUpdate, 3);
            QCOMPARE(getFindings(directory.result()), "parting exp_avg/fc.weight 3");
        }
    }

    void aLossScaleThatTheReducedGradientsLackIsNoFault()
    {
        const ComparisonReport result = RunDirectory(withLossScale({"actv_grad"}), MonitoredRun()).result();
        QCOMPARE(result.verdict, Verdict::Match);
        QVERIFY(mentions(result.diagnostics, "At step 0, the gradients are 64 times the bench's"));
    }

    void aFactorOnAllGradientsIsInconclusive()
    {
        const RunDirectory directory(withLossScale({"actv_grad", "grad_reduced"}), MonitoredRun());
        QCOMPARE(directory.result().verdict, Verdict::Inconclusive);
        QVERIFY(directory.result().headline.toUtf8().contains("another loss scale or a wrong average"));
    }

    void aLossScaleHidesNoFault()
    {
        QCOMPARE(getFindings(RunDirectory(withLossScale({"actv_grad"}, 2), MonitoredRun()).result()),
                 "parting actv_grad/layers.5.output 120");
        QCOMPARE(RunDirectory(withLossScale({"grad_reduced"}), MonitoredRun()).result().verdict, Verdict::Diverged);
        MonitoredRun unscaled = withLossScale({"actv_grad", "grad_reduced"});
        unscaled.dtype = "torch.bfloat16";
        QCOMPARE(RunDirectory(unscaled, MonitoredRun()).result().verdict, Verdict::Diverged);
    }

    void healthyRunsMatch()
    {
        QCOMPARE(RunDirectory({}, {}).result().verdict, Verdict::Match);
        const ComparisonReport close = RunDirectory({.rounding = bfloat16Noise}, MonitoredRun()).result();
        QCOMPARE(close.verdict, Verdict::Match);
        QCOMPARE(close.coverage.comparedTensors, 32U);
        QVERIFY(close.diagnostics.empty());
    }

    void amplifiedRoundingIsNoFault()
    {
        const ComparisonReport result = RunDirectory({.rounding = {1e-5, 0.7}}, MonitoredRun()).result();
        QCOMPARE(getFindings(result), "");
        QVERIFY(mentions(result.diagnostics, "only large faults"));
    }

    void aFlippedTokenOfARarelyChosenExpertIsNoFault()
    {
        const auto withFlip = [](double flip) {
            return MonitoredRun{.fault = [flip](const NodeLocation &location) {
                return location.layer == 4 && location.metric == "actv"
                    ? 0.1 + location.step % 3 + (location.step % 90 == 0 ? flip : 0)
                    : 1;
            }};
        };
        QCOMPARE(getFindings(RunDirectory(withFlip(0.1), withFlip(0)).result()), "");
    }

    void onlyAnExpertThatIdlesMayLackAGradient()
    {
        const auto idleIn = [](int first, int last) {
            return MonitoredRun{.fault = [=](const NodeLocation &location) {
                return location.layer == 4 && location.metric == "grad_reduced" && location.step >= first
                        && location.step <= last
                    ? 0
                    : 1;
            }};
        };
        QCOMPARE(getFindings(RunDirectory(idleIn(50, 79), idleIn(50, 80)).result()), "");
        QCOMPARE(getFindings(RunDirectory(idleIn(50, 79), MonitoredRun()).result()),
                 "parting grad_reduced/layers.4.weight 50");
    }

    void theFirstStepAndLayerAreNamed()
    {
        const RunDirectory directory(withFault(1.3), MonitoredRun());
        const ComparisonReport result = directory.result();
        QCOMPARE(getFindings(result), "parting actv/layers.3.output 120");
        QCOMPARE(result.findings[0].finding.inheritedCount, 20U);

        const ComparisonPtr comparison = directory.comparison();
        const AlignedValue &row = comparison->alignment->rows[comparison->evaluation->findings[0].row];
        const double ratio = comparison->target().values[row.target].statistic(Statistic::Norm).value_or(0)
            / comparison->bench().values[row.bench].statistic(Statistic::Norm).value_or(1);
        QVERIFY(std::abs(ratio - 1.3) < 0.02);
    }

    void aWrongStartingWeightIsNamed()
    {
        const MonitoredRun target{.fault = [](const NodeLocation &location) { return location.layer == 5 ? 1.2 : 1; }};
        QCOMPARE(getFindings(RunDirectory(target, MonitoredRun()).result()), "weight param_origin/layers.5.weight 0");
    }

    void aSlowSharedDriftIsFound()
    {
        const MonitoredRun target{.fault = [](const NodeLocation &location) {
            return location.metric == "param_origin" ? std::pow(0.996, location.step) : 1;
        }};
        const ComparisonReport result = RunDirectory(target, MonitoredRun()).result();
        QVERIFY2(getFindings(result).starts_with("parting param_origin/"), getFindings(result).c_str());
        QVERIFY(result.findings[0].finding.isLowConfidence);
    }

    void findsSlowDriftOfOneTensor()
    {
        const MonitoredRun target{.rounding = bfloat16Noise, .fault = [](const NodeLocation &location) {
                                      return location.metric == "actv" && location.layer == 5
                                          ? std::pow(4, location.step / 199.0)
                                          : 1;
                                  }};
        const std::string findings = getFindings(RunDirectory(target, MonitoredRun()).result());
        QVERIFY2(findings.starts_with("parting actv/layers.5.output"), findings.c_str());
    }

    void doesNotMatchIfStepsOrTensorsAreMissing()
    {
        QCOMPARE(RunDirectory({.stepCount = 5}, MonitoredRun()).result().verdict, Verdict::Inconclusive);
        const ComparisonReport result = RunDirectory({.layerCount = 7}, MonitoredRun()).result();
        QCOMPARE(result.verdict, Verdict::Inconclusive);
        QVERIFY(mentions(result.diagnostics, "layers.7"));
    }

    void oneRunShowsSpikesGrowthAndNan()
    {
        QCOMPARE(getFindings(RunDirectory(withFault(40, 120), {}).result()), "spike actv/layers.3.output 120");
        QCOMPARE(getFindings(RunDirectory(withFault(4, 120), {}).result()), "");
        QCOMPARE(getFindings(RunDirectory(withFault(NAN), {}).result()), "overflow actv/layers.3.output 120");
        const MonitoredRun exploding{.fault = [](const NodeLocation &location) {
            return location.metric == "actv" && location.layer == 6 ? std::pow(1.2, std::max(location.step - 150, 0))
                                                                    : 1;
        }};
        QCOMPARE(getFindings(RunDirectory(exploding, {}).result()), "growth actv/layers.6.output 176");
    }

    void nanOnEitherSideDiverges()
    {
        QCOMPARE(getFindings(RunDirectory(withFault(NAN), MonitoredRun()).result()),
                 "overflow actv/layers.3.output 120");
        const ComparisonReport inBench = RunDirectory({}, withFault(NAN)).result();
        QCOMPARE(getFindings(inBench), "overflow actv/layers.3.output 120");
        QVERIFY(inBench.headline.toQString().contains(u"in the bench"));
    }

    void aSpikeInBothRunsIsOnlyNoted()
    {
        const ComparisonReport result = RunDirectory(withFault(40, 120), withFault(40, 120)).result();
        QCOMPARE(result.verdict, Verdict::Match);
        QVERIFY(mentions(result.diagnostics, "Both runs spike"));
    }

    void lossScalingMaySkipAStep()
    {
        MonitoredRun run{.fault = [](const NodeLocation &location) {
            return location.step == 60 && location.metric.contains("grad") ? HUGE_VAL : 1;
        }};
        QCOMPARE(getFindings(RunDirectory(run, {}).result()), "overflow actv_grad/layers.7.output 60");
        run.dtype = "torch.float16";
        const ComparisonReport result = RunDirectory(run, {}).result();
        QCOMPARE(result.verdict, Verdict::Match);
        QVERIFY(mentions(result.diagnostics, "loss scaling"));
    }

    void laterRanksInherit()
    {
        const RunDirectory directory;
        withFault(NAN).write(directory.path("target/Jan05_01-00-42-rank1-ba12d36f"));
        MonitoredRun{.fault = [](const NodeLocation &location) {
            return location.step > 120 || (location.step == 120 && location.metric == "grad_reduced") ? NAN : 1;
        }}.write(directory.path("target/Jan05_01-00-42-rank0-2b8605a4"));
        const ComparisonReport result = directory.result();
        QCOMPARE(getFindings(result), "overflow actv/layers.3.output 120@1");
        QCOMPARE(result.dumpPairs[0].worst, Status::Inherited);
    }

    void stepsThatTheBenchLacksNeverPass()
    {
        const RunDirectory directory({}, MonitoredRun{.stepCount = 100});
        QCOMPARE(directory.result().verdict, Verdict::Inconclusive);
        ComparisonOptions request = directory.request();
        request.steps = {3, 4, 99};
        QCOMPARE(ComparisonPipeline(request).compareAll().verdict, Verdict::Match);
        request.steps = {5000};
        QVERIFY_THROWS_EXCEPTION(Error, ComparisonPipeline(request).compareAll());
    }

    void otherLayersStayUnpaired()
    {
        const ComparisonReport result = RunDirectory({.layerCount = 8}, MonitoredRun{.layerCount = 2}).result();
        QCOMPARE(result.verdict, Verdict::Inconclusive);
        QCOMPARE(result.coverage.pairedNodes, 8U);
    }

    void exactRulesCountAnyDifference()
    {
        const RunDirectory directory(
            {.fault
             = [](const NodeLocation &location) { return location.step > 6 && location.layer == 2 ? 1.0001 : 1; }},
            MonitoredRun());
        const ComparisonPipeline run(directory.request());
        QCOMPARE(getFindings(run.compareAll()), "");
        QCOMPARE(getFindings(run.withRules(RuleSetKind::Exact).compareAll()), "parting param_origin/layers.2.weight 7");
    }

    void reportsAndSavedComparisonsHoldTheSteps()
    {
        const RunDirectory directory(withFault(1.3), MonitoredRun());
        const ExportedRun exported
            = exportRun(ComparisonPipeline(directory.request()), {Format::Csv, Format::Drift}, directory.path("out"));
        QCOMPARE(exported.files.size(), 2U);
        for (const std::string &file : exported.files) {
            if (file.ends_with(".csv")) {
                QVERIFY(readFile(file).contains("Diverges from the bench at step 120."));
                continue;
            }
            const ComparisonPipeline saved(ComparisonOptions{file});
            QCOMPARE(getFindings(saved.compareAll()), "parting actv/layers.3.output 120");
            QCOMPARE(saved.compare(0)->timeSeries->bench->steps.size(), 200U);
            QCOMPARE(getFindings(saved.withRules(RuleSetKind::Msprobe).compareAll()),
                     "parting actv/layers.3.output 120");
        }
    }

    void aBaselineRunWidensTheTolerance()
    {
        const MonitoredRun otherSeed{.rounding = {0.2, 0.2}};
        const RunDirectory directory(otherSeed, MonitoredRun());
        QCOMPARE(directory.result().verdict, Verdict::Diverged);
        MonitoredRun{.rounding = {0.15, 0.15}}.write(directory.path("noise/rank0"));
        ComparisonOptions request = directory.request();
        request.baseline = directory.path("noise");
        QCOMPARE(getFindings(ComparisonPipeline(request).compareAll()), "");
    }
};

DRIFTSCOPE_TEST(TrendRulesTest)
#include "TrendRulesTest.moc"
