// SPDX-License-Identifier: GPL-3.0-or-later

#include "app/pipeline/ComparisonPipeline.h"
#include "compare/distributed/ResultAggregation.h"
#include "model/Outcome.h"
#include "tests/outcomes/TrainingRun.h"
#include "tests/support/TestRegistry.h"

#include <QTemporaryDir>

#include <vector>

using namespace driftscope;
using namespace driftscope::test;

class TrainingTest : public QObject
{
    Q_OBJECT

    using Fault = TrainingRun::Fault;
    using Kernel = TrainingRun::Kernel;

    static std::string getTask()
    {
        QFETCH_GLOBAL(QString, task);
        return task.toStdString();
    }

    static ComparisonReport compare(TrainingRun target, TrainingRun bench, const Suppressions &suppressions = {})
    {
        target.task = bench.task = getTask();
        target.hasRoundingNoise = true;
        bench.stepCount = target.stepCount;
        return compareTrainingRuns(target, bench, suppressions);
    }

    static QString conclude(const TrainingRun &target, const TrainingRun &bench, const Suppressions &suppressions = {})
    {
        return describeConclusion(compare(target, bench, suppressions));
    }

private Q_SLOTS:
    void initTestCase_data()
    {
        QTest::addColumn<QString>("task");
        QTest::newRow("statistics") << QStringLiteral("statistics");
        QTest::newRow("tensor") << QStringLiteral("tensor");
    }

    void reportsOutcomesOfEveryStep()
    {
        const ComparisonReport report = compare({.stepCount = 3}, {});
        QCOMPARE(describeConclusion(report), u"match");
        QVERIFY(report.headline.toQString().startsWith(u"All 3 steps"));
        QVERIFY(!report.sensitivity.empty());
        for (const DumpPairSummary &summary : report.dumpPairs) {
            const OutcomeTable &table = getOutcomes(summary.outcomes);
            QCOMPARE(table.getAgreement(), Agreement::Agree);
            QCOMPARE(table.outcomes.size(), 4U);
            QCOMPARE(table.outcomes[0].node, "Functional.mse_loss.0.forward");
            QCOMPARE(table.outcomes[1].top1Agreement.has_value(), getTask() == "tensor");
            QCOMPARE(table.outcomes[3].updateError.value_or(1) < 0.01, summary.dumpPair.step() > 0);
            QCOMPARE(table.parameters.at(2).name, "layers.2.weight");
        }
    }

    void reportsWrongLearningRateOfOneRankOnce()
    {
        const QTemporaryDir directory;
        const ComparisonOptions options{.target = directory.path().toStdString() + "/target",
                                        .bench = directory.path().toStdString() + "/bench"};
        const TrainingRun correct{.task = getTask(), .stepCount = 4};
        TrainingRun faulty = correct;
        faulty.learningRate *= 1.5;
        for (int rank = 0; rank < 4; ++rank) {
            (rank == 2 ? faulty : correct).write(options.target, rank);
            correct.write(options.bench, rank);
        }
        const ComparisonReport report = ComparisonPipeline(options).compareAll();
        QCOMPARE(report.findings.size(), 1U);
        QCOMPARE(report.findings.front().finding.step, 1);
        QCOMPARE(report.findings.front().finding.rank, 2);
    }

    void matchesEquivalentOptimizerKernels()
    {
        for (const Kernel kernel : {Kernel::Unrecorded, Kernel::SingleTensor, Kernel::Foreach, Kernel::Fused})
            QCOMPARE(conclude({.stepCount = 2, .kernel = kernel}, {.kernel = Kernel::SingleTensor}), u"match");
    }

    void namesLearningRateInEveryKernel()
    {
        for (const Kernel kernel : {Kernel::SingleTensor, Kernel::Foreach, Kernel::Fused}) {
            const ComparisonReport report
                = compare({.stepCount = 3, .kernel = kernel, .learningRate = 0.013}, {.kernel = Kernel::SingleTensor});
            QCOMPARE(describeConclusion(report), u"hyperparameter step 0: AdamW lr: 0.013, bench 0.01.");
            QCOMPARE(report.findings.size(), 1U);
        }
    }

    void namesOtherHyperparameters()
    {
        const TrainingRun bench{.kernel = Kernel::Fused};
        QCOMPARE(conclude({.kernel = Kernel::SingleTensor, .epsilon = 1e-6}, bench),
                 u"hyperparameter step 0: AdamW eps: 1e-6, bench 1e-8.");
        QCOMPARE(conclude({.kernel = Kernel::SingleTensor, .weightDecay = 0}, bench),
                 u"hyperparameter step 0: AdamW weight_decay: 0, bench 0.01.");
        QCOMPARE(conclude({.kernel = Kernel::Foreach, .beta2 = 0.95}, bench),
                 u"hyperparameter step 0: AdamW beta2: 0.95, bench 0.999.");
        QCOMPARE(conclude({.kernel = Kernel::SingleTensor, .headLearningRateFactor = 2}, bench),
                 u"hyperparameter step 0: AdamW lr: 0.02, bench 0.01.");
    }

    void measuresUpdateOfUnrecordedOptimizer()
    {
        const ComparisonReport report = compare({.stepCount = 3, .learningRate = 0.0125}, {});
        QCOMPARE(describeConclusion(report),
                 u"weight-update step 1: The weight updates since step 0 are 1.25 times the bench's.");
        QCOMPARE(report.findings.size(), 1U);
        QCOMPARE(report.weights, Agreement::Differ);
        QCOMPARE(
            conclude({.stepCount = 2, .learningRate = 0.001, .headLearningRateFactor = 2}, {.learningRate = 0.001}),
            u"weight-update step 1: The update of layers.2.weight since step 0 is 2 times the bench's.");
        QCOMPARE(conclude({.stepCount = 2, .fault = Fault::SkippedUpdate, .faultyLayer = 1}, {}),
                 u"weight-update step 1: Since step 0 only the bench has updated layers.1.weight.");
    }

    void attributesOnlySmallErrorsToWrongUpdate()
    {
        const ComparisonReport report = compare({.stepCount = 2, .learningRate = 0.0125}, {});
        for (const double error : {0.003, 0.5}) {
            std::vector<DumpPairSummary> summaries = report.dumpPairs;
            Finding &finding = summaries[1].findings.emplace_back();
            finding.key = "wrong-result linear";
            finding.step = 1;
            finding.error = finding.importance = error;
            QCOMPARE(aggregateResults(summaries, {}).findings.size(), error < 0.2 ? 1U : 2U);
        }
    }

    void verifiesUnknownOptimizerByNextStep()
    {
        QCOMPARE(conclude({.kernel = Kernel::Unknown}, {.kernel = Kernel::SingleTensor}), u"inconclusive");
        QCOMPARE(conclude({.stepCount = 2, .kernel = Kernel::Unknown}, {.kernel = Kernel::SingleTensor}), u"match");
    }

    void reportsClippingOnlyIfActive()
    {
        const TrainingRun bench{.kernel = Kernel::SingleTensor};
        QVERIFY(conclude({.kernel = Kernel::SingleTensor, .maxNorm = 0.01}, bench)
                    .startsWith(u"gradient-clipping step 0: Only the target"));
        QCOMPARE(conclude({.kernel = Kernel::SingleTensor, .maxNorm = 100}, bench), u"match");
        QCOMPARE(conclude({.maxNorm = 0.01}, {.maxNorm = 0.02}),
                 u"hyperparameter step 0: clip_grad_norm_ max_norm: 0.01, bench 0.02.");
    }

    void reportsMissingGradients()
    {
        QCOMPARE(conclude({.fault = Fault::Frozen, .faultyLayer = 1}, {}),
                 u"missing-gradient step 0: layers.1.weight is frozen (requires_grad=False) only in the target.");
        QCOMPARE(conclude({}, {.fault = Fault::Detached, .faultyLayer = 1}),
                 u"missing-gradient step 0: layers.1.weight receives no gradient in the bench.");
    }

    void reportsUntiedParameters()
    {
        QCOMPARE(conclude({.isTied = true}, {.isTied = true}), u"match");
        QCOMPARE(conclude({}, {.isTied = true}),
                 u"parameter-sharing step 0: layers.0.weight and layers.2.weight are tied in the bench, but not in the "
                 u"target.");
    }

    void limitsSuppressionToAcceptedError()
    {
        const TrainingRun bench{.kernel = Kernel::Fused};
        const TrainingRun accepted{.stepCount = 2, .kernel = Kernel::Fused, .learningRate = 0.0102};
        const ComparisonReport report = compare(accepted, bench);
        const Finding &finding = report.findings.at(0).finding;
        const Suppressions suppressions = {{finding.key, findMaxError(finding, &report)}};
        QCOMPARE(conclude(accepted, bench, suppressions), u"match");
        QCOMPARE(conclude({.stepCount = 2, .kernel = Kernel::Fused, .learningRate = 0.02}, bench, suppressions),
                 u"hyperparameter step 0: AdamW lr: 0.02, bench 0.01.");
    }

    void suppressionHidesNoWrongUpdate()
    {
        TrainingRun target{.stepCount = 2, .fault = Fault::Argument, .faultyLayer = 2, .faultSize = 0.001};
        const ComparisonReport report = compare(target, {});
        Suppressions suppressions;
        for (const ReportFinding &entry : report.findings)
            suppressions[entry.finding.key] = findMaxError(entry.finding, &report);
        QCOMPARE(report.verdict, Verdict::Diverged);
        QCOMPARE(conclude(target, {}, suppressions), u"match");
        target.learningRate = 0.02;
        QVERIFY(conclude(target, {}, suppressions).startsWith(u"weight-update step 1"));
    }
};

DRIFTSCOPE_TEST(TrainingTest)
#include "TrainingTest.moc"
